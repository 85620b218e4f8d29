// A kernel of 500 operations, in which each named value is used twice by the next.
#include <weft/weft.hpp>

#include <span>

namespace {
template <int Steps>
constexpr auto iterate(auto x) {
  if constexpr (Steps == 0) return x;
  else return iterate<Steps - 1>(x * x + 0.25f);
}

constexpr auto long_kernel = weft::kernel<"long_kernel">(
    [](weft::thread t, weft::inout<float> x) { x[t.global_id.x] = iterate<250>(+x[t.global_id.x]); });
}  // namespace

void run(std::span<float> x) { long_kernel(weft::grid(x.size()), x); }
