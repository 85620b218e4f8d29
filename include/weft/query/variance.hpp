#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/query/aggregate.hpp>

#include <limits>

namespace weft::detail {
/// A variance divides by the number of rows less `Correction`.
template <std::size_t Correction>
struct variance_kind : plain_kind {
  static constexpr const char* name = "variance";
  static constexpr std::size_t least_rows = Correction + 1;
  static constexpr bool fits_one_pass = false;

  template <class T>
    requires expr::number_check<!expr::scoped_enum<T>>::passed
  using result = std::optional<double>;

  template <class T>
  static constexpr std::array<ir::value, 2> lower(selection rows) {
    return {rows.count(rows.keep), rows.state.into.emit(opcode::moments, scalar::f64, rows.chosen)};
  }

  template <class T>
  static constexpr ir::value finish(const ir::value* results) {
    const ir::value quotient = results[1] / (ir::convert(scalar::f64, results[0]) - Correction);
    return ir::select(results[0] < least_rows, std::numeric_limits<double>::quiet_NaN(), quotient);
  }
};
}  // namespace weft::detail

namespace weft {
/// Says that rows are a sample of more, so that `variance` divides by one less than their number.
inline constexpr detail::variance_kind<1> sample;

/// Says that rows are all there are, so that `variance` divides by their number.
inline constexpr detail::variance_kind<0> population;

/// The aggregate that gives the variance of the one column, or of what `selector` gives, as a `std::optional<double>`.
/// That is empty for no rows, and for a `sample` of one.
template <std::size_t Correction, class Selector = detail::only_column>
constexpr detail::aggregator<detail::variance_kind<Correction>, Selector> variance(detail::variance_kind<Correction> of,
                                                                                   Selector selector = {}) {
  return {of, std::move(selector)};
}
}  // namespace weft
