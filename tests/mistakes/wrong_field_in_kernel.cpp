// error: no member named
#include <weft/weft.hpp>

struct point {
  float x, y;
};
WEFT_RECORD(point, x, y);

constexpr auto walk = weft::kernel<"walk">([](weft::thread t, weft::inout<point> points) {
  points[0] = weft::fold(0, t.global_id.x, points[0], [](auto p, auto) { return weft::make<point>(p.y, p.z); });
});
