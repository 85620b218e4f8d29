#pragma once

#include <weft/query/operator.hpp>

namespace weft::detail::inline WEFT_BUILD {
template <bool Same>
constexpr void require_same_columns() {
  static_assert(Same, "concat takes a pipeline with the same column types; select them first, and write weft::cast.");
}

/// Its own scalars are the rows of the second's source, the first's rows, and the last row of each.
template <class First, class Second>
struct concat_recipe : operator_recipe<First, expr::census{.scalars = 4}, Second::holds> {
  static constexpr bool fits = std::same_as<typename First::columns, typename Second::columns>;
  static_assert((require_same_columns<fits>(), true));
  static constexpr bool filtered = First::filtered || Second::filtered;

  static constexpr auto lower(expr::lowering& state) {
    ++state.scalars;
    const ir::value border = state.next_scalar(scalar::i64), row = state.current_row(), is_first = row < border;
    const ir::value first_last = state.next_scalar(scalar::i64), second_last = state.next_scalar(scalar::i64);
    auto rows = lower_at<First>(state, ir::lesser(row, first_last));
    const auto second = lower_at<Second>(state, ir::lesser(ir::greater(row - border, 0), second_last));
    rows.keep = ir::select(is_first, rows.keep, second.keep);
    for (std::size_t i = 0; fits && i < rows.columns.size(); ++i)
      rows.columns[i] = ir::select(is_first, rows.columns[i], second.columns[i]);
    return rows;
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    rows = concat_recipe::template rows_before<Options>(run, at, rows, wanted);
    if (wanted != all_rows) wanted -= std::min(wanted, rows);
    const std::uint64_t more =
        prepared_rows<Second, Options>(run, at.after(concat_recipe::own + First::holds), at.scalars[0], wanted);
    if (saturated_sum(rows, more) >> 63 != 0)
      fail("concat would have ", rows, " rows and ", more, " more, which is too many");
    at.scalars[1] = rows;
    at.scalars[2] = last_of(rows);
    at.scalars[3] = last_of(more);
    return rows + more;
  }
};

template <class First, class Second>
auto concatenated(const query<First>& first, const query<Second>& second) {
  auto both = extended<concat_recipe<First, Second>>(first, {second.bound.rows},
                                                     [&](expr::collector& out) { second.bound.collect(out); });
  agree_on(both.bound.place, second.bound.place);
  return both;
}
}  // namespace weft::detail::inline WEFT_BUILD
