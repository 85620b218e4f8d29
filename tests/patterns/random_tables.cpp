#include "../support/spy.hpp"
#include "../support/trial.hpp"

using namespace tests;

namespace {
/// Long tables take few rows a thread, and short ones many. PoCL is slow to build a filter of many columns.
void check_random_tables(weft::device device, bits seed) {
  for (const ending kind : {ending::map, ending::filter, ending::aggregates})
    for (const unsigned sinks : {1U, kind == ending::map ? 20U : kind == ending::filter ? 3U : 8U}) {
      ++seed;
      INFO("seed ", seed);
      check_table(random_table(seed, kind, sinks, 3), device);
    }
}
}  // namespace

TEST_CASE("kernels agree with the interpreter on random tables" * drivers_only()) {
  check_random_tables(weft::default_device(), 100);
}

// An OpenCL processor is given groups of one thread, and CUDA has warps, so nothing else runs the code of an OpenCL
// GPU.
TEST_CASE("groups that work through shared memory agree with the interpreter" * drivers_only()) {
  check_random_tables(device_over(another_driver(), {.group_size = 64, .is_shader = is_run_on("vulkan")}), 200);
}
