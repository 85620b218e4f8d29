#include "queries/runner.hpp"

#include <chrono>
#include <cmath>
#include <iostream>
#include <regex>
#include <stdexcept>

#include "harness/markdown.hpp"
#include "harness/samples.hpp"

namespace bench {
namespace {
using clock = std::chrono::steady_clock;

// Quick comparisons go on long enough to outlast a busy neighbour. Slow ones stop early.
constexpr std::size_t fewest_rounds = 3, most_rounds = 41;

/// Several calls of all but the slowest workloads, so that some of them find the cache and the threads warm.
constexpr double seconds_per_turn = 0.06;

/// Dwarfs the clock's own cost.
constexpr double shortest_batch = 50e-6;

double seconds_since(clock::time_point start) { return std::chrono::duration<double>(clock::now() - start).count(); }

/// The seconds that a call took in the quickest batch of one turn. A call includes freeing its result.
double take_turn(const trial& each) {
  double best = unmeasured;
  long batch = 1;
  for (const auto turn = clock::now(); std::isnan(best) || seconds_since(turn) < seconds_per_turn;) {
    const auto start = clock::now();
    for (long i = 0; i < batch; ++i) each.run();
    const double seconds = seconds_since(start);
    if (seconds < shortest_batch) batch *= 2;
    else best = std::fmin(best, seconds / static_cast<double>(batch));
  }
  return best;
}

void verify(const trial& each) {
  const auto& [wanted, storage, relative_tolerance] = *each.expected;
  storage->spoil_outputs();
  const answer got = each.run()();
  expect_whole("the number of columns", got.size(), wanted.size());
  for (std::size_t column = 0; column < got.size(); ++column) {
    expect_whole("the number of rows", got[column].size(), wanted[column].size());
    for (std::size_t row = 0; row < got[column].size(); ++row) {
      const double value = got[column][row], right = wanted[column][row];
      if (value == right) continue;
      const std::string place = "column " + std::to_string(column) + " of row " + std::to_string(row);
      expect(place.c_str(), value, right, relative_tolerance * std::abs(right));
    }
  }
}
}  // namespace

std::vector<comparison> runner::wanted(const std::string& stem, std::initializer_list<threading> modes) const {
  std::vector<comparison> found;
  const std::regex pattern(pattern_);
  for (const threading mode : modes) {
    const std::string name = path(stem, mode.threads == 1 ? "one" : "all");
    // Small inputs would otherwise never reach a second thread.
    if (std::regex_search(name, pattern) && describe(stem.substr(0, stem.find('/'))))
      found.push_back({name, check_only_ && mode.threads != 1 ? two_threads_forced : mode});
  }
  return found;
}

void runner::compare(const comparison& which, const std::function<std::vector<trial>()>& prepare) {
  use(which.mode);
  const std::vector<trial> trials = prepare();
  for (const trial& each : trials) {
    try {
      verify(each);
    } catch (const std::exception& failure) {
      throw std::runtime_error(path(which.name, each.name) + ": " + failure.what());
    }
    ++checks_;
  }
  if (check_only_) return;

  time_by_turns(which.name, trials);
  std::clog << which.name;
  for (const trial& each : trials)
    std::clog << "  " << each.name << ' ' << duration(measured_.all_seconds().at(path(which.name, each.name)));
  std::clog << '\n';
}

void runner::time_by_turns(const std::string& name, const std::vector<trial>& trials) {
  const auto start = clock::now();
  for (std::size_t round = 0; round < most_rounds; ++round) {
    if (round >= fewest_rounds && seconds_since(start) > seconds_) break;
    for (std::size_t turn = 0; turn < trials.size(); ++turn) {
      const trial& each = trials[(round + turn) % trials.size()];
      measured_.record(path(name, each.name), take_turn(each));
    }
  }
}
}  // namespace bench
