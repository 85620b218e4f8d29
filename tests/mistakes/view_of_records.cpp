// error: A view holds numbers, not records
#include <weft/weft.hpp>

struct point {
  float x, y;
};
WEFT_RECORD(point, x, y);

auto table(const weft::buffer<point>& points) { return weft::view(points); }
