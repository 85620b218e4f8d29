// error: A variable holds a number or a record
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto copy = t.var(a);
  a[0] = copy;
});
