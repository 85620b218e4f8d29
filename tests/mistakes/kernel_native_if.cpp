// error: A kernel's value is not known when a native if
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  if (t.global_id.x > 4) a[0] = 1;
});
