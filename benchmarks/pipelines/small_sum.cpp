// The fixed cost of a call. The timed loop is here so that it measures no indirect call of the harness.
#include <weft/weft.hpp>

#include <benchmark/benchmark.h>

#include <array>
#include <numeric>
#include <stdexcept>

#include "harness/allocations.hpp"
#include "harness/best_time.hpp"
#include "harness/suite.hpp"
#include "pipelines/placement.hpp"

namespace bench {
namespace {
using sixteen = std::array<float, 16>;

float sum(const sixteen& values) { return weft::from(values).on(cpu()).sum(); }

sixteen checked_input() {
  sixteen values{};
  std::iota(values.begin(), values.end(), 1.0f);
  if (sum(values) != std::accumulate(values.begin(), values.end(), 0.0f))
    throw std::runtime_error("the sum of 16 elements is wrong");
  return values;
}
}  // namespace

void check_small_sum() { checked_input(); }

void time_small_sum(benchmark::State& state) {
  sixteen values = checked_input();
  time_best(state, [&] {
    benchmark::DoNotOptimize(values);
    float total = sum(values);
    benchmark::DoNotOptimize(total);
  });
  state.counters["allocations"] =
      static_cast<double>(allocated_by([&] { benchmark::DoNotOptimize(sum(values)); }).calls);
}
}  // namespace bench
