// What validating a kernel and validating a pipeline have in common.
#pragma once

#include <weft/check/findings.hpp>
#include <weft/runtime/placement.hpp>
#include <weft/validate/comparison.hpp>

#include <string>
#include <utility>
#include <vector>

namespace weft::detail::validation::inline WEFT_BUILD {
class trial {
 protected:
  /// `place` is not automatic.
  trial(std::string subject, placement place, const validation_options& options)
      : options_(options),
        devices_(options.devices ? *options.devices : devices()),
        report_{std::move(subject)},
        target_(place.target()) {
    if (!options.devices && place.form() == device_form::set) devices_.push_back(target_);
    if (options.absolute && !(*options.absolute >= 0))
      fail("the absolute tolerance is ", codegen::digits(*options.absolute), ", and must be 0 or more");
  }

  void note(issue_kind kind, severity level, std::string message, std::uint64_t count = 1) {
    report_.issues.push_back({kind, level, std::move(message), count});
  }

  /// `place` is the thread or the row.
  void note_overflow(const check::repeated<check::overflow>& found, const std::string& place) {
    const auto [op, type, a, b] = found.what;
    const std::string left = number_text(type, a);
    const char* const symbol = op == opcode::add ? " + " : op == opcode::subtract ? " - " : " * ";
    const std::string written = op == opcode::negate  ? concat("-(", left, ")")
                                : op == opcode::check ? left + " / -1"
                                                      : left + symbol + number_text(type, b);
    const bits wrapped = op == opcode::check ? a : meaning(op, type, type, a, b, 0);
    note(issue_kind::overflow, severity::warning,
         concat("signed overflow: ", written, " does not fit ", scalar_names[to_bits(type)], " and wraps to ",
                number_text(type, wrapped), ", at ", place),
         found.count);
  }

  /// It is an error only on the device that the plan is for.
  void note_refusal(device where, const error& thrown) {
    const std::string_view prefix = "weft: ", text = thrown.what();
    report_.issues.push_back(
        {issue_kind::refusal, where == target_ ? severity::error : severity::warning,
         concat(where.name(), " refused: ", text.substr(text.starts_with(prefix) ? prefix.size() : 0)), 1,
         where.name()});
  }

  /// `got` and `wanted` describe faults, and are empty for none.
  void compare_faults(device where, const std::string& got, const std::string& wanted, bool may_differ) {
    if (got == wanted || (may_differ && !wanted.empty())) return;
    const std::string other = wanted.empty() ? "none" : "another: " + wanted;
    report_.issues.push_back({may_differ ? issue_kind::fault : issue_kind::difference, severity::error,
                              concat("on ", where.name(), ", ", got.empty() ? "there is no fault" : got,
                                     "; the interpreter has ", got.empty() ? "one" : other),
                              1, where.name()});
  }

  void skip_devices(severity level, std::string_view reason) {
    if (!devices_.empty()) note(issue_kind::not_compared, level, concat("no device ran it, because ", reason));
    devices_.clear();
  }

  validation_report finish() {
    validation_report sorted{report_.subject, {}, report_.devices};
    for (const severity level : {severity::error, severity::warning, severity::note})
      for (const issue& each : report_.issues)
        if (each.severity == level) sorted.issues.push_back(each);
    return sorted;
  }

  const validation_options& options_;
  std::vector<device> devices_;
  validation_report report_;
  device target_;
};
}  // namespace weft::detail::validation::inline WEFT_BUILD
