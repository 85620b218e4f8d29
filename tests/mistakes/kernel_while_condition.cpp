// error: The condition of while_ is tested again each time round
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto n = t.var(0);
  t.while_(n < 4, [&] { n += 1; });
  a[0] = n;
});
