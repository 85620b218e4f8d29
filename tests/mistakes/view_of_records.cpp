// error: A view holds numbers, not records
#include <weft/weft.hpp>

struct point {
  float x, y;
};
WEFT_RECORD(point, x, y);

auto rows(const weft::buffer<point>& points) {
  return weft::iota(5).select([table = weft::view(points)](auto n) { return table[n].x; });
}
