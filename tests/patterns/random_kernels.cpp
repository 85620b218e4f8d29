#include "../support/kernel_trial.hpp"

using namespace tests;

namespace {
void check_random_kernels(layout threads, bits first_seed) {
  std::size_t faults = 0;
  for (bits seed = first_seed; seed < first_seed + seed_count(3); ++seed) {
    INFO("seed ", seed);
    faults += check_random_kernel(random_kernel(seed, threads, 30), threads, seed % 4 == 3);
  }
  CHECK(faults > 0);
}
}  // namespace

TEST_CASE("devices agree with the interpreter on random control flow" * drivers_only()) {
  check_random_kernels(layout::line, 1'000);
  check_random_kernels(layout::plane, 2'000);
}

TEST_CASE("devices agree with the interpreter on random kernels whose threads work together" * drivers_only()) {
  check_random_kernels(layout::groups, 3'000);
}
