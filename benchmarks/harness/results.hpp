#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace bench {
/// Stands for a figure that this run did not measure. As a NaN it carries through every ratio made from it.
inline constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

/// Joins the parts of a benchmark's name.
std::string path(const auto& first, const auto&... rest) {
  std::ostringstream text;
  text << first;
  ((text << '/' << rest), ...);
  return text.str();
}

/// Keeps each benchmark's best time, since other work on the machine can only add to a time.
class results : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string& name = run.run_name.function_name;
      record(name, run.real_accumulated_time / static_cast<double>(run.iterations));
      if (const auto batch = run.counters.find("best"); batch != run.counters.end()) record(name, batch->second.value);
      for (const auto& [key, count] : run.counters)
        counters_[path(name, key)] = std::max(counters_[path(name, key)], count.value);
    }
  }

  void record(const std::string& name, double seconds) {
    double& best = seconds_.try_emplace(name, unmeasured).first->second;
    best = std::fmin(best, seconds);
  }

  /// The time of one call of the benchmark `name`, or of the fastest of those under `name/`.
  [[nodiscard]] double seconds(const std::string& name) const {
    double best = unmeasured;
    for (const auto& [each, time] : seconds_)
      if (each == name || each.starts_with(name + '/')) best = std::fmin(best, time);
    return best;
  }

  /// The highest value that a counter took.
  [[nodiscard]] double counter(const std::string& name, const std::string& key) const {
    const auto found = counters_.find(path(name, key));
    return found == counters_.end() ? unmeasured : found->second;
  }

  [[nodiscard]] const std::map<std::string, double>& all_seconds() const { return seconds_; }

 private:
  std::map<std::string, double> seconds_, counters_;
};
}  // namespace bench
