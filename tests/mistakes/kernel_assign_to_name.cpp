// error: Only a variable, and an element that is written out in place, can be assigned to
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) {
  auto old = a[t.global_id.x];
  old = 1;
});
