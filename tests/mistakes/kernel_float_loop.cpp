// error: A loop counts in integers
#include <weft/weft.hpp>

inline constexpr auto k =
    weft::kernel<"k">([](weft::thread t, weft::out<int> a) { t.for_(0.0f, 1.0f, 0.25f, [&](auto x) { a[0] = x; }); });
