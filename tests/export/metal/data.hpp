// What both the CPU and the Metal source are given, and how each prints its results.
#pragma once

#include <bit>
#include <cstdio>
#include <vector>

namespace samples {
inline constexpr unsigned medley_threads = 128, medley_group = 64, medley_columns = 8, medley_counters = 8;
/// Two groups of the pipeline, and some rows that fill no tile.
inline constexpr unsigned pipeline_rows = 8192 + 300;

inline std::vector<float> numbers(unsigned count) {
  std::vector<float> all;
  for (unsigned i = 0; i < count; ++i) all.push_back(static_cast<float>(i * 7919 % 1009) / 16 - 20);
  return all;
}

template <class Words>
void print(const char* name, const Words& words) {
  for (const auto each : words) std::printf("%s %08x\n", name, std::bit_cast<unsigned>(each));
}
}  // namespace samples
