// error: This aggregate takes a number, not a record
#include <weft/weft.hpp>

struct point {
  float x, y;
};
WEFT_RECORD(point, x, y);

auto total(const weft::buffer<point>& points) { return weft::from(points).sum(); }
