// error: The condition of if_ is a value
#include <weft/weft.hpp>

inline constexpr auto k =
    weft::kernel<"k">([](weft::thread t, weft::out<int> a) { t.if_([&] { return a[0] > 0; }, [&] { a[1] = 1; }); });
