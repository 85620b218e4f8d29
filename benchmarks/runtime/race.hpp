#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/scorecard.hpp"

namespace bench {
/// The median seconds of each contender. They take turns, so that a noisy neighbour slows all alike.
inline std::vector<double> race(const std::vector<std::function<void()>>& contenders, int rounds) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      contenders[i]();
      times[i].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[each.size() / 2]);
  }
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
