// Checks one implementation of a workload, and enters it with Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "harness/best_time.hpp"
#include "harness/machine.hpp"
#include "harness/problem.hpp"
#include "harness/results.hpp"

namespace bench {
/// Short, so that many repetitions fit in a run and some of them meet a quiet moment.
inline constexpr double seconds_per_repetition = 0.01;

/// Out of the cache a call takes about that long, and the best of a few calls would be a matter of luck.
inline constexpr double seconds_per_long_repetition = 0.06;

template <workload Work>
prepared<Work> checked(const contender<Work>& who, std::size_t size) {
  const problem<Work>& given = problem_of<Work>(size);
  try {
    given.storage.spoil_outputs();
    prepared<Work> ready = who.prepare(given.work);
    const auto result = ready.run();
    ready.fetch();
    given.verify(result);
    return ready;
  } catch (const std::exception& failure) {
    throw std::runtime_error(path(who.device, Work::name, who.name) + " at size " + std::to_string(size) + ": " +
                             failure.what());
  }
}

/// Gives the number of checks.
template <workload Work>
std::size_t check_contenders(std::span<const std::size_t> sizes) {
  std::size_t checks = 0;
  for (const contender<Work>& who : contenders<Work>())
    if (describe(who.device))
      for (const std::size_t size : sizes)
        for (const threading mode : {one_thread, two_threads_forced}) {
          use(mode);
          checked(who, size);
          ++checks;
        }
  return checks;
}

auto* add(const std::string& name, std::invocable<benchmark::State&> auto body) {
  return benchmark::RegisterBenchmark(name.c_str(), std::move(body))->UseRealTime();
}

/// Makes the data and checks the result at the first repetition, so that what a filter leaves out costs nothing.
template <workload Work>
auto* add_contender(const std::string& name, const contender<Work>& who, std::size_t size, threading mode) {
  return add(name, [&who, size, mode, ready = std::optional<prepared<Work>>()](benchmark::State& state) mutable {
    use(mode);
    if (!ready) ready = checked(who, size);
    time_best(state, [&] { ready->run(); });
  });
}
}  // namespace bench
