// error: An array has one dimension or two
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int, 3> a) { a[t.global_id.x] = 1; });
