// A table of targets, each with its figure and whether it is met.
#pragma once

#include <cmath>
#include <string>
#include <utility>

#include "harness/markdown.hpp"
#include "harness/results.hpp"

namespace bench {
using formatter = std::string (*)(double);

/// The least of several figures, and what it belongs to.
struct lowest {
  void include(double figure, const std::string& label) {
    complete = complete && !std::isnan(figure);
    if (std::isnan(figure) || figure >= value) return;
    value = figure;
    owner = label;
  }

  double value = unmeasured;
  std::string owner;
  bool complete = true;
};

class scorecard {
 public:
  explicit scorecard(std::string caption)
      : table_("Targets", std::move(caption), {"measure", "target", "measured", "verdict"}) {}

  void at_least(const std::string& measure, double figure, double bound, formatter format) {
    add(measure, "at least " + format(bound), format(figure), figure >= bound, figure < bound);
  }

  /// One figure can miss the target, but it takes all of them to meet it.
  void at_least(const std::string& measure, const lowest& least, double bound, formatter format) {
    add(measure, "at least " + format(bound),
        least.owner.empty() ? blank : format(least.value) + " (" + least.owner + ")",
        least.complete && least.value >= bound, least.value < bound);
  }

  void at_most(const std::string& measure, double figure, double bound, formatter format) {
    add(measure, "at most " + format(bound), format(figure), figure <= bound, figure > bound);
  }

  /// A figure that has no target, but explains the one above it.
  void control(const std::string& measure, const std::string& figure) { table_.add({measure, blank, figure, blank}); }

  void print() const { table_.print(); }

 private:
  void add(const std::string& measure, const std::string& target, const std::string& figure, bool met, bool missed) {
    table_.add({measure, target, figure, met ? "met" : missed ? "missed" : "not measured"});
  }

  table table_;
};
}  // namespace bench
