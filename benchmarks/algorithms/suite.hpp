#pragma once

#include <weft/algorithm.hpp>

#include "runtime/race.hpp"

namespace bench {
/// Where each part puts its figures. With `only_checks`, it runs once on little data.
struct algorithm_suite {
  bool only_checks = false;
  scorecard targets{"Medians of runs that take turns."};
  table others{"Other cases", "A ratio is weft's speed over the peer's.", {"case", "weft", "peer", "ratio"}};

  [[nodiscard]] int length(int usual) const { return only_checks ? usual % 97 + 3 : usual; }

  /// Each is run once first, so that nothing is built or touched for the first time.
  [[nodiscard]] std::vector<double> times(const std::vector<std::function<void()>>& contenders, int rounds = 21) const {
    race(contenders, 1);
    return race(contenders, only_checks ? 1 : rounds);
  }

  void note(const std::string& what, double own, const std::string& peer, double other) {
    others.add({what, duration(own), peer, bench::times(other / own)});
  }
};

/// Small whole numbers, so that every order of additions gives the same sum.
template <std::floating_point T>
weft::buffer<T> whole_numbers(int rows, int columns, std::size_t period) {
  weft::buffer<T> all(static_cast<std::size_t>(rows) * static_cast<std::size_t>(columns));
  std::size_t next = 0;
  for (T& each : all.write()) each = static_cast<T>(next++ * 5 % period) - 3;
  return all;
}

void time_products(algorithm_suite& suite);
void time_memory_bound(algorithm_suite& suite);
void time_loops(algorithm_suite& suite);
}  // namespace bench
