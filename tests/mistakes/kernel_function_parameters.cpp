// error: A device function is a lambda that captures nothing
#include <weft/weft.hpp>

inline constexpr auto twice = weft::device_function<"twice", int(int)>([](auto x, auto y) { return x + y; });

std::string source() { return twice.source(weft::dialect::cuda); }
