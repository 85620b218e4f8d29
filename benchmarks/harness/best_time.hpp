#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <limits>

namespace bench {
/// Runs a batch of calls for each iteration, and reports the counter "best": the seconds a call took in the quickest
/// batch. A batch is long enough to dwarf the clock's own cost, and short enough to fit between the bursts of a noisy
/// neighbour.
void time_best(benchmark::State& state, std::invocable auto call) {
  using clock = std::chrono::steady_clock;
  constexpr double shortest_batch = 50e-6;
  double best = std::numeric_limits<double>::infinity();
  long batch = 1;
  for ([[maybe_unused]] auto iteration : state) {
    const auto start = clock::now();
    for (long i = 0; i < batch; ++i) call();
    const double seconds = std::chrono::duration<double>(clock::now() - start).count();
    if (seconds < shortest_batch) batch *= 2;
    else best = std::min(best, seconds / static_cast<double>(batch));
  }
  state.counters["best"] = best;
}
}  // namespace bench
