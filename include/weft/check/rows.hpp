// What `validate` learns about a pipeline from the interpreter, besides its results.
#pragma once

#include <weft/check/findings.hpp>
#include <weft/check/interpreter.hpp>
#include <weft/check/routines.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

namespace weft::detail::check::inline WEFT_BUILD {
/// A sum of floats that keeps its rounding errors, so that it is far more exact than any device's.
struct careful_sum {
  double high = 0, low = 0;
  double magnitude = 0;

  void add(double term) {
    const double next = high + term, taken = next - high;
    low += (high - (next - taken)) + (term - taken);
    high = next;
    magnitude += std::abs(term);
  }

  [[nodiscard]] double total() const { return magnitude < std::numeric_limits<double>::max() ? high + low : high; }
};

/// Each overflow spoils its value, so it is reported where a fault would be: only if the value is selected and used.
class overflow_finder final : watcher {
 public:
  /// Gives the first of each row, for rows that do not fault.
  std::vector<repeated<overflow>> run(ir::table_view recorded, ir::frame frame, std::uint64_t rows) {
    std::vector<repeated<overflow>> found;
    if (std::none_of(recorded.begin(), recorded.end(), may_overflow)) return found;
    frame.outputs = nullptr;
    interpreter rows_of(recorded, frame, call_routine, this);
    const std::size_t uniform = met_.size();
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::optional<fault> spoiled = rows_of.run(row, row + 1);
      if (spoiled && spoiled->index < met_.size()) tally(found, row, met_[spoiled->index]);
      met_.resize(uniform);
    }
    return found;
  }

 private:
  std::optional<bits> objection(const ir::instruction& each, bits a, bits b, bits c) override {
    if (!overflows(each, a, b, c)) return std::nullopt;
    met_.push_back({each.op, each.type, a, b});
    return met_.size() - 1;
  }

  std::vector<overflow> met_;
};
}  // namespace weft::detail::check::inline WEFT_BUILD
