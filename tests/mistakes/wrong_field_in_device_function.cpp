// error: no member named
#include <weft/weft.hpp>

constexpr auto twice = weft::device_function<"twice", float(float)>([](weft::thread t, auto x) { return t.var(x).z; });
