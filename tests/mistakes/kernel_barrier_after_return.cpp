// error: Every thread of a group must reach a barrier
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  t.if_(t.global_id.x >= a.size(), [&] { t.return_(); });
  t.barrier();
  a[t.global_id.x] = 1;
});
