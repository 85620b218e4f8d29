#pragma once

#include <weft/query/operator.hpp>

namespace weft::detail::inline WEFT_BUILD {
/// Its own scalar is the last row.
template <class Before>
struct reverse_recipe : operator_recipe<Before, expr::census{.scalars = 1}> {
  static constexpr bool filtered = Before::filtered;

  static constexpr auto lower(expr::lowering& state) {
    const ir::value last = state.next_scalar(scalar::i64);
    return lower_at<Before>(state, ir::greater(last - state.current_row(), 0));
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t /*wanted*/) {
    rows = reverse_recipe::template rows_before<Options>(run, at, rows);
    at.scalars[0] = last_of(rows);
    return rows;
  }
};
}  // namespace weft::detail::inline WEFT_BUILD
