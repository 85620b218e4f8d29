#include <weft/weft.hpp>

#include <cfenv>
#include <functional>
#include <limits>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;

namespace {
void flush_subnormals() {
#if WEFT_X86
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // MXCSR's FTZ and DAZ
#else
  std::uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  __asm__ volatile("msr fpcr, %0" : : "r"(mode | 1 << 24));  // FPCR's FZ
#endif
}

void round_upward() { std::fesetround(FE_UPWARD); }

/// Bits that tell this thread's modes apart.
bits probe() {
  const volatile float tiny = std::numeric_limits<float>::denorm_min(), one = 1;
  const volatile float doubled = tiny + tiny, rounded = one + 0x1p-30F;
  return to_bits(float{doubled}) << 32 | to_bits(float{rounded});
}
}  // namespace

TEST_CASE("the caller's floating-point mode changes no result, and is left as it was") {
  std::vector<float> values = random_values<float>(many_rows(), 1);
  for (std::size_t row = 0; row < values.size(); row += 2) values[row] *= 1e-38F;
  const float tiny = 1e-39F;
  const double bound = 1e-40;
  const auto rows = weft::from(values).select([=](auto x) { return weft::if_else(x > bound, x / 3, tiny); });
  const auto compute = [&] {
    const auto [sum, mean, least] = rows.aggregate(weft::sum(), weft::average(), weft::min());
    std::vector<bits> all{to_bits(sum), to_bits(mean.value()), to_bits(least.value())};
    for (const float each : rows.to_vector()) all.push_back(to_bits(each));
    return all;
  };

  const std::vector<bits> wanted = compute();
  const bits usual = probe();
  for (const auto change : {flush_subnormals, round_upward})
    on_each_thread_count([&] {
      std::fenv_t saved;
      std::fegetenv(&saved);
      change();
      const bits before = probe();
      const std::vector<bits> got = compute();
      const bits after = probe();
      std::fesetenv(&saved);
      CHECK(before != usual);
      CHECK(after == before);
      CHECK(got == wanted);
    });
}
