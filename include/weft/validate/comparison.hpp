// Compares the numbers that a device gave with the interpreter's.
#pragma once

#include <weft/check/numbers.hpp>
#include <weft/codegen/literals.hpp>
#include <weft/core/meaning.hpp>
#include <weft/validate/report.hpp>

#include <algorithm>
#include <limits>
#include <string>

namespace weft::detail::validation::inline WEFT_BUILD {
using check::as_double;
using check::is_nan;

/// With the fewest digits that tell it from any other.
inline std::string number_text(scalar type, bits value) {
  if (type == scalar::f32) return codegen::digits(from_bits<float>(value));
  if (type == scalar::f64) return codegen::digits(from_bits<double>(value));
  return is_signed(type) ? concat(from_bits<std::int64_t>(value)) : concat(value);
}

inline constexpr double any_difference = std::numeric_limits<double>::max();

/// How far apart two sums may be, given the sum of their terms' magnitudes. If that overflows, so may either sum.
constexpr double slack_for_sum(scalar type, double magnitude, double relative_error) {
  return magnitude < as_double(type, infinity(type) - 1) ? magnitude * relative_error : any_difference;
}

/// Gathers the differences in one array or aggregate into one issue.
class comparison {
 public:
  /// `excuse` says why floats need not agree, if they need not.
  comparison(const validation_options& options, std::string_view excuse) : options_(options), excuse_(excuse) {}

  /// Floats may be `slack` apart. `name` is asked where the numbers are, for the first that differ.
  void add(scalar type, bits got, bits wanted, double slack, const auto& name) {
    if (got == wanted || (is_nan(type, got) && is_nan(type, wanted))) return;
    const bool has_distance = is_float(type) && !is_nan(type, got) && !is_nan(type, wanted);
    const bits ulps = has_distance ? check::ulps_between(type, got, wanted) : 0;
    if (slack == any_difference) return;
    if (has_distance && is_tolerated(ulps, std::abs(as_double(type, got) - as_double(type, wanted)), slack)) return;
    if (count_++ == 0) {
      first_ = concat(name(), " is ", number_text(type, got), ", where the interpreter has ", number_text(type, wanted),
                      has_distance ? concat(", ", ulps, ulps == 1 ? " ulp" : " ulps", " away") : "");
      first_ulps_ = ulps;
    }
    most_ulps_ = std::max(most_ulps_, ulps);
  }

  void report(const std::string& device, std::vector<issue>& issues) const {
    if (count_ == 0) return;
    const bool excused = !excuse_.empty() && !options_.ulps && !options_.absolute;
    issues.push_back({issue_kind::difference, excused ? severity::note : severity::error,
                      concat("on ", device, ", ", first_,
                             most_ulps_ > first_ulps_ ? concat("; others are up to ", most_ulps_, " away") : "",
                             excused ? concat("; ", excuse_, " allows that") : ""),
                      count_, device});
  }

 private:
  [[nodiscard]] bool is_tolerated(bits ulps, double distance, double slack) const {
    return ulps <= options_.ulps.value_or(0) || (slack > 0 && distance <= slack) ||
           (options_.absolute && distance <= *options_.absolute);
  }

  const validation_options& options_;
  std::string_view excuse_;
  std::string first_;
  std::uint64_t count_ = 0;
  bits first_ulps_ = 0, most_ulps_ = 0;
};

/// Why a device need not give a table's floats, and what comes of them, bit for bit. Empty if it must.
inline std::string_view excuse_for(ir::table_view code, ir::precision mode, device target) {
  if (!ir::uses_type(code, scalar::f32) && !ir::uses_type(code, scalar::f64)) return {};
  if (mode == ir::precision::fast) return "fast_math";
  if (WEFT_LOOSE_FLOATS) return "a file built with -ffast-math";
  const device_capabilities can = target.capabilities();
  return can.exact_division && can.subnormals ? "" : "the device's weaker rounding";
}
}  // namespace weft::detail::validation::inline WEFT_BUILD
