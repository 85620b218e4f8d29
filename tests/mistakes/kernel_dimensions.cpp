// error: one of two a(row, column)
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int, 2> a) { a[t.global_id.x] = 1; });
