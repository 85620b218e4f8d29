// error: a record from one of its own type
#include <weft/weft.hpp>

struct point {
  float x, y;
};
WEFT_RECORD(point, x, y);

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<point> a) { a[t.global_id.x] = 0; });
