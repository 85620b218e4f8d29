// error: popcount and the bit operators take integers
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread t, weft::inout<float> a) { a[t.global_id.x] %= 2; });
