// error: break_ and continue_ act on a t.for_ or a t.while_
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::inout<int> a) {
  for (int i = 0; i < 4; ++i) {
    t.if_(a[i] == 0, [&] { t.break_(); });
    a[i] = 0;
  }
});
