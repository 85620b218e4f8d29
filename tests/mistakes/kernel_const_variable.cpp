// error: This variable is const, or a copy that a lambda made
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto total = t.var(0);
  t.for_(0, 4, [=](auto i) { total += i; });
  a[0] = total;
});
