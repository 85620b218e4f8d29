// Each suite makes its data, works out the right answers, and has the runner compare the implementations.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>

#include "queries/runner.hpp"

namespace bench {
inline constexpr std::array<std::size_t, 3> group_counts{24, 10'000, 10'000'000};
inline constexpr std::size_t grouped_rows = 20'000'000;

inline constexpr std::array<std::size_t, 2> sorted_rows{1'000'000, 10'000'000};

/// A GPU sorts ten million keys in the time of a few launches.
inline std::size_t rows_sorted_on(const std::string& device) {
  return sorted_rows.back() * (device == "cuda" ? 10 : 1);
}

/// The length of every input in a check: longer than any implementation's block, and with a tail at every width.
inline constexpr std::size_t checked_rows = 200'003;

/// A check uses random tables, and does not look in `folder`.
void run_tpch(runner& run, const std::filesystem::path& folder);
void run_groupings(runner& run);
void run_sorts(runner& run);
void run_scans(runner& run);
}  // namespace bench
