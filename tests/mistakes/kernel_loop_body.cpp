// error: that of for_ takes the counter
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) { t.for_(0, 4, [&] { a[0] = 1; }); });
