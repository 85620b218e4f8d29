// error: An exported device function computes its result from its parameters
#include <weft/weft.hpp>

inline constexpr auto shifted =
    weft::device_function<"shifted", int(int)>([](weft::thread t, auto x) { return x + t.global_id.x; });
