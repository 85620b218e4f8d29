// error: A kernel's value is not known when a native if
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread, weft::out<int> a, weft::arg<int> n) {
  for (int i = 0; !(i >= n); ++i) a[i] = 1;
});
