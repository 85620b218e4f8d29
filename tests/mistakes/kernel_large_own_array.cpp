// error: A thread's own array has at most 16 KiB
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto own = t.array<int, 5000>();
  a[0] = own[t.global_id.x];
});
