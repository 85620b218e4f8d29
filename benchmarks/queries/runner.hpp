// Checks the implementations of a workload, and times them by turns. Comparisons have these names:
//
//   cpu/tpch/<query>/<threads>
//   cpu/group_by/<dense|scattered>/<groups>/<threads>
//   <device>/order_by/<keys|payload>/<rows>/<threads>
//   <device>/scan/<float|int32>/<in_cache|out_of_cache>/<threads>
//
// where <threads> is "one" or "all". A time is kept under <comparison>/<library>[/<variant>].
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "contender.hpp"
#include "harness/arrays.hpp"
#include "harness/machine.hpp"
#include "harness/results.hpp"
#include "queries/answer.hpp"

namespace bench {
/// What every implementation must give, and the arrays that hold its input and output.
struct expectation {
  answer wanted;
  const arrays* storage;
  double relative_tolerance = 0;
};

/// One implementation, with its data in place.
struct trial {
  std::string name;
  std::function<outcome()> run;
  const expectation* expected;
};

/// Prepares each implementation of `work` that can run on `device`.
template <workload Work>
std::vector<trial> trials_of(const std::string& device, const Work& work, const expectation& expected) {
  std::vector<trial> trials;
  for (const contender<Work>& who : contenders<Work>())
    if (who.device == device)
      if (auto run = who.prepare(work).run) trials.push_back({who.name, std::move(run), &expected});
  return trials;
}

struct comparison {
  std::string name;
  threading mode;
};

class runner {
 public:
  /// Each comparison goes on for about `seconds`.
  runner(bool check_only, std::string pattern, double seconds)
      : check_only_(check_only), pattern_(std::move(pattern)), seconds_(seconds) {}

  /// Whether inputs are to be small, and nothing timed.
  [[nodiscard]] bool check_only() const { return check_only_; }

  /// Those of `stem`'s comparisons that were asked for, and whose device is here. With none, it needs no data.
  [[nodiscard]] std::vector<comparison> wanted(const std::string& stem, std::initializer_list<threading> modes) const;

  /// Sets weft's threads, calls `prepare`, checks each trial and times it. Throws at a wrong answer.
  void compare(const comparison& which, const std::function<std::vector<trial>()>& prepare);

  [[nodiscard]] std::size_t checks() const { return checks_; }
  [[nodiscard]] const results& measured() const { return measured_; }

 private:
  void time_by_turns(const std::string& name, const std::vector<trial>& trials);

  bool check_only_;
  std::string pattern_;
  std::size_t checks_ = 0;
  results measured_;
  double seconds_;
};
}  // namespace bench
