#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/scorecard.hpp"

namespace bench {
double seconds_for(std::invocable auto&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> figures) {
  std::ranges::sort(figures);
  return figures[figures.size() / 2];
}

/// The median seconds of each contender. They take turns, so that a noisy neighbour slows all alike.
inline std::vector<double> race(const std::vector<std::function<void()>>& contenders, int rounds) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t i = 0; i < contenders.size(); ++i) times[i].push_back(seconds_for(contenders[i]));
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

inline void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what + " gave a wrong answer");
}

/// Each adds its targets. With `only_checks`, it runs once on little data.
void time_chain(scorecard& card, const std::string& device, bool only_checks);
void time_graph(scorecard& card, const std::string& device, bool only_checks);
void count_allocations(scorecard& card, const std::string& device);
}  // namespace bench
