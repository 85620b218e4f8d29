// How long work would take on a device, and whether it may run there: pure functions of plain descriptions.
#pragma once

#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace weft::detail::model {
// "Measured" figures are from the benchmarks, on two x86 cores. Nothing was measured on a GPU.
// clang-format off
inline constexpr double
    lane_operations = 6e9,      // a second. Measured: Black-Scholes does about 50e9 on one thread of 8 lanes
    cache_bandwidth = 80e9,     // of a thread. Measured: filter-map-sum reads 256 KiB in 3.3 us
    cache_bytes = 1 << 20,      // of a thread: a usual second-level cache
    thread_bandwidth = 16e9,    // measured: a plain read
    host_bandwidth = 100e9,     // of all threads: between two channels of DDR5 and a server's eight
    sharing_seconds = 10e-6,    // the work from which the CPU uses threads
    host_copy_bandwidth = 8e9,  // measured: memcpy reads and writes 15e9 together
    processor_launch = 30e-6,   // measured: PoCL adds 16 to 47 us to a call
    processor_bandwidth = 0.5,  // of the CPU's. Measured: PoCL's two threads take 17 ms where one of weft's takes 14
    processor_pipelines = 0.7,  // of the CPU's arithmetic. Measured: a map of exp and log has 0.8 on PoCL
    processor_kernels = 0.1,    // the same. Measured: kernels take 2 to 20 times as long on PoCL
    gpu_round_trip = 15e-6,     // assumed: a wait and a small copy back, each of a few launches' time
    gpu_launch = 5e-6,          // twice the H100's published 2.3 us, as other GPUs are slower
    bus_bandwidth = 12e9,       // assumed: PCIe 3.0 x16, and about what one thread stages through pinned memory
    gpu_efficiency = 0.5,       // of its peak arithmetic, which a hand-written product of matrices nears but few others
    gpu_threads_a_lane = 4,     // the cycles that an operation takes, which other threads must fill
    gpu_double_cost = 16,       // drivers do not tell: 2 on an H100, and 32 or 64 on most others
    unknown_lanes = 32,         // of a unit. These three are low, so that a GPU that tells nothing must win clearly
    unknown_megahertz = 1000,
    unknown_unit_bandwidth = 5e9,
    buffer_uses = 4,            // assumed: a buffer is for data that is used again, so one move serves this many calls
    waking_seconds = 1e-3;      // the least work for which devices are listed: to start one takes 100 times as long

inline constexpr double least_device_seconds = std::min(processor_launch, gpu_round_trip + gpu_launch);

/// What a device needs besides the work's own arrays: the list of faults, and each unit's partial results.
inline constexpr std::uint64_t own_bytes = 128 << 10, own_bytes_a_unit = 32 << 10;

/// The trips of a loop whose bounds depend on the data.
inline constexpr double unknown_trips = 64;

/// An operator, by a word of its name, for each row of its input.
struct operator_cost {
  std::string_view word;
  double thread_seconds;  ///< measured, on the CPU
  double device_bytes;    ///< counted from its passes on a GPU, as is the next
  unsigned launches;
};

inline constexpr operator_cost operator_costs[] = {
    {"sorts",   15e-9,  320, 30},  // 7 ns for bare keys and 44 with a payload; eight passes of four bits
    {"joins",   3e-9,   100, 40},  // TPC-H Q3; a sort of one side, and binary searches
    {"groups",  2e-9,   48,  10},  // few groups: many cost more, and on the CPU most
    {"windows", 2e-9,   64,  6},   // taken to be as groups
    {"top",     0.5e-9, 24,  30},  // one pass, and a short sort
    {"",        0.7e-9, 24,  3}};  // a scan, or any other
// clang-format on

/// The CPU, by what does not change with the settings: neither the threads nor the SIMD level may change an answer.
struct host {
  unsigned threads = 1;
  unsigned lanes = 4;  ///< the floats in a vector
};

struct work {
  double operations = 0;         ///< on 32 bits or fewer, or on integers
  double double_operations = 0;  ///< besides those
  double bytes = 0;              ///< read and written
  double threads = 1;            ///< that could run at once
  unsigned launches = 1;
  double device_bytes = 0;    ///< besides `bytes`, by a device's further passes
  double thread_seconds = 0;  ///< of the CPU's operators
  bool stops_early = false;
  bool is_kernel = false;

  /// What a device must have, at least.
  device_capabilities needs{false, false, false, false, false, 0, 0, false};
  std::array<unsigned, 3> group{};
  std::size_t fixed_shared_bytes = 0;
  std::array<bool, 3> has_source{true, true, true};  ///< by dialect, for every function that it calls
  bool has_effects = false;                          ///< outside its arrays, where the C++ version's would not be seen
  std::uint64_t operator_rows = 0;                   ///< of the longest that an operator takes or gives
};

/// The work's arrays, as one device finds them.
struct data {
  double ranges = 0;    ///< the bytes to move at every call
  double buffers = 0;   ///< the bytes to move that then stay
  double streamed = 0;  ///< the bytes to move besides `ranges`, if it all streams
  bool fits = true;
  bool fits_streamed = true;
};

/// Why `device` would refuse the work, or could give other results than the CPU; empty if it would do neither.
inline std::string_view lack(const work& what, const device_facts& device, const data& arrays = {}) {
  const device_capabilities &needs = what.needs, &has = device.capabilities;
  if (needs.double_precision && !has.double_precision) return "has no double";
  if (needs.exact_division && !has.exact_division) return "does not round division exactly";
  if (needs.subnormals && !has.subnormals) return "flushes subnormals";
  if (needs.wide_atomics && !has.wide_atomics) return "has no 64-bit atomics";
  if (needs.clock && !has.clock) return "has no clock";
  if (!what.has_source[static_cast<std::size_t>(device.language)]) return "has no source for an external function";
  if (what.has_effects) return "would not have the effects of an impure function";
  for (std::size_t d = 0; d < 3; ++d)
    if (needs.largest_group > has.largest_group || what.group[d] > device.largest_group_size[d])
      return "has no groups so large";
  if (needs.shared_bytes > has.shared_bytes || what.fixed_shared_bytes > device.fixed_shared_bytes)
    return "has too little shared memory";
  if (what.operator_rows >> 31 != 0) return "has no operators for so many rows";
  return arrays.fits || arrays.fits_streamed ? "" : "has too little memory";
}

struct estimate {
  double fixed = 0, scaled = 0;  ///< in seconds: what does not grow with the rows, and what does

  [[nodiscard]] double seconds() const { return fixed + scaled; }
};

/// A search may end at its first rows, and so gains nothing by a move.
inline double bytes_moved(const work& what, const data& arrays) {
  return arrays.ranges + (!arrays.fits ? arrays.streamed : arrays.buffers / (what.stops_early ? 1 : buffer_uses));
}

inline double seconds_on_threads(const work& what, const host& cpu, double threads) {
  const double bandwidth = what.bytes <= threads * cache_bytes ? threads * cache_bandwidth
                                                               : std::min(threads * thread_bandwidth, host_bandwidth);
  const double arithmetic = (what.operations + 2 * what.double_operations) / (threads * cpu.lanes * lane_operations);
  return std::max(arithmetic, what.bytes / bandwidth) + what.thread_seconds / threads;
}

/// Its `arrays.buffers` would come from a device.
inline estimate on_cpu(const work& what, const host& cpu, const data& arrays = {}) {
  const double alone = seconds_on_threads(what, cpu, 1);
  const double threads = std::clamp<double>(what.threads / cpu.lanes, 1, cpu.threads);
  return {bytes_moved(what, arrays) / host_copy_bandwidth,
          alone < sharing_seconds ? alone : seconds_on_threads(what, cpu, threads)};
}

/// What is not a GPU is taken to be the host's own processor, behind a driver.
inline estimate on_device(const work& what, const host& cpu, const device_facts& device, const data& arrays = {}) {
  const double units = device.compute_units, bytes = what.bytes + what.device_bytes;
  const double moved = bytes_moved(what, arrays);
  if (device.kind != device_kind::gpu) {
    const double share = what.is_kernel ? processor_kernels : processor_pipelines;
    work slower{what.operations / share, what.double_operations / share, bytes / processor_bandwidth, what.threads};
    slower.thread_seconds = what.thread_seconds;
    return {what.launches * processor_launch,
            seconds_on_threads(slower, cpu, std::clamp<double>(units, 1, cpu.threads)) + moved / host_copy_bandwidth};
  }
  const auto known_or = [](unsigned figure, double assumed) { return figure != 0 ? figure : assumed; };
  const double lanes =
      std::min(units * known_or(device.lanes_per_unit, unknown_lanes), what.threads / gpu_threads_a_lane);
  const double speed = lanes * known_or(device.clock_megahertz, unknown_megahertz) * 1e6 * gpu_efficiency;
  double bandwidth = 1e9 * known_or(device.gigabytes_per_second, units * unknown_unit_bandwidth / 1e9);
  if (device.shares_host_memory && device.gigabytes_per_second == 0)
    bandwidth = std::min({bandwidth, cpu.threads * thread_bandwidth, host_bandwidth});
  return {gpu_round_trip + what.launches * gpu_launch,
          std::max((what.operations + gpu_double_cost * what.double_operations) / speed, bytes / bandwidth) +
              moved / (device.shares_host_memory ? host_copy_bandwidth : bus_bandwidth)};
}
}  // namespace weft::detail::model
