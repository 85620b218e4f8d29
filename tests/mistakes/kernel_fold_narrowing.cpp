// error: A fold computes in the type of its initial state
#include <weft/weft.hpp>

constexpr auto totals = weft::kernel<"totals">([](weft::thread t, weft::in<float> a, weft::out<float> out) {
  out[t.global_id.x] = weft::fold(0, t.global_id.x, 0, [&](auto total, auto k) { return total + a[k]; });
});
