#include "../support/kernel_trial.hpp"
#include "../support/lane_model.hpp"

using namespace tests;

TEST_CASE("the CPU's passes keep the meaning of random kernels" * cpu_only() * large()) {
  std::size_t faults = 0;
  for (bits seed = 0; seed < seed_count(100); ++seed) {
    INFO("seed ", seed);
    const auto threads = static_cast<layout>(seed % 3);
    const bool unchecked = seed % 4 == 3;
    const ir::table recorded = random_kernel(seed, threads, static_cast<unsigned>(2 + seed % (seed % 2 == 0 ? 7 : 37))),
                    checked = ir::with_requirements(recorded);
    modelled_cpu::load(unchecked ? ir::without_requirements(checked) : checked);
    faults += check_random_kernel(recorded, threads, unchecked, modelled_cpu::run, [](const auto& body) { body(); });
  }
  CHECK(faults > 0);
  CHECK(modelled_cpu::interiors > 0);
}
