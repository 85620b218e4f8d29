#pragma once

#include <weft/weft.hpp>

namespace example {
/// One thread for each element. A grid runs exactly the threads that it names, so no bounds guard is needed.
inline constexpr auto vector_add =
    weft::kernel<"vector_add">([](weft::thread t, weft::in<float> a, weft::in<float> b, weft::out<float> sum) {
      auto i = t.global_id.x;
      sum[i] = a[i] + b[i];
    });
}  // namespace example
