// error: Atomics take integers of 32 or 64 bits
#include <weft/weft.hpp>

inline constexpr auto k = weft::kernel<"k">([](weft::thread, weft::inout<short> a) { weft::atomic_add(a[0], 1); });
