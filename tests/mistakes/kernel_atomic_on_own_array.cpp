// error: No other thread can reach a t.array
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto own = t.array<int, 4>();
  weft::atomic_add(own[0], 1);
  a[0] = own[0];
});
