// error: This body of an if_ does nothing
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  t.if_(t.global_id.x >= a.size(), [&] { return; });
  a[t.global_id.x] = 1;
});
