// error: Every thread of a group must reach a barrier
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  t.if_(t.local_id.x < 16, [&] { t.barrier(); });
  a[t.global_id.x] = 1;
});
