#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <string>

namespace bench {
/// The memory that a workload reads and writes.
struct footprint {
  const char* name;
  std::size_t bytes;
};

inline constexpr footprint in_cache{"in_cache", 256 << 10};  // half of a small second-level cache

inline constexpr std::size_t large_bytes = 240'000'000;

/// At least 240 MB, and twice the CPU's largest cache.
inline footprint out_of_cache(const std::string& device = "cpu") {
  std::size_t bytes = large_bytes * (device == "cuda" ? 4 : 1);  // a GPU reads 240 MB in the time of a few launches
  for (const auto& cache : benchmark::CPUInfo::Get().caches)
    bytes = std::max(bytes, 2 * static_cast<std::size_t>(cache.size));
  return {"out_of_cache", bytes};
}
}  // namespace bench
