// A kernel of 500 operations, in which each named value is used twice by the next. It must stay within the default
// limits on constant evaluation: GCC's in this build, and Clang's when it is linted.
#include "../support/kernels.hpp"

using namespace tests;

namespace {
template <int Steps>
constexpr auto iterate(auto x) {
  if constexpr (Steps == 0) return x;
  else return iterate<Steps - 1>(x * x + 3U);
}

constexpr auto long_kernel =
    kernel<"long_kernel">([](thread t, inout<unsigned> x) { x[t.global_id.x] = iterate<250>(+x[t.global_id.x]); });
}  // namespace

TEST_CASE("a kernel of 500 operations compiles, and computes each value once") {
  on_each_level([] {
    std::vector<unsigned> values{0, 1, 77};
    long_kernel(grid(3), values);
    CHECK(values == std::vector{iterate<250>(0U), iterate<250>(1U), iterate<250>(77U)});
  });
}
