// error: Every thread of a group must reach a barrier
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto rounds = t.var(1);
  t.if_(t.local_id.x == 0, [&] { rounds = 2; });
  t.for_(0, rounds, [&](auto) { t.barrier(); });
  a[t.global_id.x] = 1;
});
