// error: An in array and a table cannot be stored to
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::in<int> a) { a[t.global_id.x] = 1; });
