// What is measured, and under which names:
//
//   <device>/<workload>/<size>/<library>[/<variant>]    on the CPU, with one thread
//   kernels/<place>/<workload>/<library>[/<variant>]    a device; or the CPU, with all "threads" or "in_cache"
//   threads/<workload>/<rows>/<one|forced|two|apart>
//   small_sum, extra_memory/<rows>, compile_time/<file>
#pragma once

#include <array>
#include <cstddef>

#include "harness/footprint.hpp"

namespace bench {
inline constexpr std::size_t sweep_first_rows = 1 << 10, sweep_last_rows = 1 << 22;
inline constexpr std::array<std::size_t, 2> extra_memory_rows{sweep_last_rows, 60'000'000};

/// Long enough to hide the start of a thread.
inline constexpr std::size_t scaling_rows = 1 << 20;

/// Registers everything that this build and this machine can run with Google Benchmark.
void register_suite();

/// Checks each implementation at a few small lengths and returns the number of checks. Throws at a wrong result.
std::size_t check_suite();

/// The parts of those two that concern the example kernels.
void register_kernels();
std::size_t check_kernels();

void time_small_sum(benchmark::State& state);
void check_small_sum();
}  // namespace bench
