// error: A constant index is outside a record's array field
#include <weft/weft.hpp>

struct triangle {
  int corners[3];
};
WEFT_RECORD(triangle, corners);

inline constexpr auto k =
    weft::kernel<"k">([](weft::thread t, weft::out<triangle> a) { a[t.global_id.x].corners[3] = 1; });
