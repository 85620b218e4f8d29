#pragma once

#include <weft/query/fill.hpp>
#include <weft/query/operator.hpp>

namespace weft::detail::inline WEFT_BUILD {
/// Its own scalars are the distance and the last row. `Before` drops no rows.
template <class Before>
struct lag_recipe : operator_recipe<Before, expr::census{.scalars = 2}, fill<typename Before::columns>::holds> {
  using columns = expr::concatenated<typename Before::columns, typename Before::columns>;

  static constexpr auto lower(expr::lowering& state) {
    const ir::value distance = state.next_scalar(scalar::i64), last = state.next_scalar(scalar::i64);
    const ir::value row = state.current_row() - distance;
    const expr::census start = state.position();
    const auto now = Before::lower(state);
    state.seek(start);
    const auto earlier = lower_at<Before>(state, ir::lesser(ir::greater(row, 0), last));
    return beside(now, fill<typename Before::columns>::unless(state, row >= 0, earlier));
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    rows = lag_recipe::template rows_before<Options>(run, at, rows, wanted);
    at.scalars[0] = std::min(at.scalars[0], highest(scalar::i64));
    at.scalars[1] = last_of(rows);
    return rows;
  }
};
}  // namespace weft::detail::inline WEFT_BUILD
