// error: This kernel has no effect
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::in<int> a) {
  auto total = t.var(0);
  total += a[t.global_id.x];
});
