#include "../support/kernel_trial.hpp"

using namespace tests;

namespace {
template <bits Seed, layout Threads, unsigned Statements>
struct random_maker {
  static constexpr std::size_t expected_size = 32 * Statements;
  static constexpr ir::table make() { return random_kernel(Seed, Threads, Statements); }
};

template <bits Seed, layout Threads, unsigned Statements, bool Unchecked = false>
std::size_t check_loop() {
  namespace simt = weft::detail::simt;
  using recorded = ir::frozen<random_maker<Seed, Threads, Statements>>;
  using checked = ir::frozen<simt::required<recorded>>;
  using code = std::conditional_t<Unchecked, ir::frozen<simt::trusted<checked>>, checked>;
  INFO("seed ", Seed);
  return check_random_kernel(recorded::view, Threads, Unchecked, weft::detail::cpu::kernel_backend<code, false>::run);
}
}  // namespace

TEST_CASE("the CPU's kernels agree with the interpreter on random control flow" * cpu_only()) {
  check_loop<2, layout::plane, 20>();
}

TEST_CASE("the CPU's kernels agree with the interpreter where threads work together" * cpu_only()) {
  CHECK(check_loop<3, layout::groups, 16>() > 0);
}
