// error: An index is an integer
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::out<int> a) { a[t.global_id.x * 0.5f] = 1; });
