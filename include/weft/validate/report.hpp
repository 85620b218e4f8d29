// What `validate` takes and gives.
#pragma once

#include <weft/runtime/device.hpp>

#include <algorithm>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {
/// The second argument of `validate`.
struct validation_options {
  /// Floats agree if they are within either of these. With neither, they must be equal, or within the bound of a sum;
  /// where weft promises no digits, as under `fast_math`, a difference is then only a note.
  std::optional<std::uint64_t> ulps = {};
  std::optional<double> absolute = {};
  /// Those to compare with the interpreter; by default all.
  std::optional<std::vector<device>> devices = {};
  /// How often `while_` loops may go round with no thread getting any further, before they count as endless.
  std::uint64_t most_iterations = 1 << 24;
  /// Whether devices run a kernel that calls an impure function. If not, only the interpreter makes those calls.
  bool repeat_effects = false;
};

/// How grave an issue is. Only an error keeps a report from being `ok`.
enum class severity : std::uint8_t { error, warning, note };

/// What an issue is about.
enum class issue_kind : std::uint8_t {
  race,
  unset_read,    ///< of shared memory
  fault,         ///< an index out of bounds, or a zero divisor or step
  endless_loop,  ///< or a wait for a thread that need not run first
  overflow,
  difference,    ///< between a device and the interpreter
  refusal,       ///< a device threw instead of running the plan
  not_compared,  ///< something was left out, and why
};

/// One finding. The message tells of the first case.
struct issue {
  issue_kind kind;
  weft::severity severity;
  std::string message;
  std::uint64_t count = 1;  ///< of cases
  std::string device = {};  ///< the name of the one that differed or refused
};

/// What `validate` found.
struct validation_report {
  std::string subject;                    ///< such as "the kernel scale"
  std::vector<issue> issues = {};         ///< the gravest first
  std::vector<std::string> devices = {};  ///< the names of those that ran the plan

  /// Whether there is no error.
  [[nodiscard]] bool ok() const { return count(severity::error) == 0; }

  /// The number of issues of a severity, or of a kind.
  [[nodiscard]] std::size_t count(severity sought) const {
    return static_cast<std::size_t>(
        std::count_if(issues.begin(), issues.end(), [=](const issue& each) { return each.severity == sought; }));
  }
  [[nodiscard]] std::size_t count(issue_kind sought) const {
    return static_cast<std::size_t>(
        std::count_if(issues.begin(), issues.end(), [=](const issue& each) { return each.kind == sought; }));
  }
};

/// The enumerator's name.
constexpr std::string_view to_string(severity level) {
  return level == severity::error ? "error" : level == severity::warning ? "warning" : "note";
}

/// One line, with no line break.
inline std::string to_string(const issue& found) {
  return detail::concat(to_string(found.severity), ": ", found.message,
                        found.count > 1 ? detail::concat(" (", found.count, " cases)") : "");
}

/// A line that sums up, and a line for each issue.
inline std::string to_string(const validation_report& report) {
  std::string text = report.subject + ": " + (report.ok() ? "ok" : "not ok") + "; ran on the interpreter";
  for (const std::string& name : report.devices) text += ", " + name;
  for (const issue& each : report.issues) text += "\n  " + to_string(each);
  return text + '\n';
}

/// These two print what `to_string` gives.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const issue& found) {
  return out << to_string(found);
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const validation_report& report) {
  return out << to_string(report);
}
}  // namespace weft
