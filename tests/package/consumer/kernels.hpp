#pragma once

#include <weft/weft.hpp>

inline constexpr auto clear = weft::kernel<"clear">([](weft::thread t, weft::out<int> a) { a[t.global_id.x] = 0; });
