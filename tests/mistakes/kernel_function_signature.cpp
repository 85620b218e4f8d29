// error: A device function's signature is
#include <weft/weft.hpp>

inline constexpr auto first = weft::device_function<"first", int(int*)>([](auto x) { return x; });
