// error: as takes one column for each listed field
#include <weft/weft.hpp>

struct point {
  float x, y;
};
WEFT_RECORD(point, x, y);

auto points() { return weft::iota(9).as<point>().count(); }
