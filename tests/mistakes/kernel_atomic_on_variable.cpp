// error: An atomic acts on an element that is written out in place
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto total = t.var(0);
  weft::atomic_add(total, 1);
  a[0] = total;
});
