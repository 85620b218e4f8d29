#pragma once

#include <weft/query/group_by.hpp>
#include <weft/query/order_by.hpp>

namespace weft::detail::inline WEFT_BUILD {
/// As a bound aggregate, the number of a group's first row.
struct first_number {
  static constexpr expr::census holds{};

  static constexpr void lower(expr::lowering& state, const auto& /*rows*/, bool /*alone*/, bits& position) {
    ir::recorder& into = state.into;
    const ir::value row = state.current_row(), least = into.leaf(opcode::parameter, scalar::i64, 0);
    const ir::value lower = ir::lesser(least, into.leaf(opcode::parameter, scalar::i64, 1));
    const ir::value first =
        into.emit(opcode::fold, scalar::i64, row, lower, into.constant(scalar::i64, highest(scalar::i64)));
    into.emit(opcode::result, scalar::i64, first, {}, {}, ++position);
  }
};

/// Groups the rows, and sorts the numbers of the groups' first.
template <class Before, class Key>
struct distinct_recipe : picking_recipe<Before, Key::holds> {
  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    using sums = summary<Before, Key, first_number>;
    using monoid = typename sums::template monoid<Options>;
    rows = distinct_recipe::template rows_before<Options>(run, at, rows);
    const feed inputs = sums::template inputs<Options>(at.after(distinct_recipe::own), rows);
    const relation groups = grouped_states(run, inputs, sums::key_words, monoid::described, grouping_loops<monoid>);
    static constexpr ir::origin firsts[] = {{scalar::i64, false, 0}};
    const feed numbers{nullptr, nullptr, firsts, groups.rows, {}, std::span(groups.columns).last(1)};
    return adopt(at, sorted_values<std::int64_t>(run, numbers, direction::ascending, wanted));
  }
};
}  // namespace weft::detail::inline WEFT_BUILD
