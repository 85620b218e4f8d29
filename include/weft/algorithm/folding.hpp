// Combines the elements of each row or column of a matrix, in a tree that depends only on its shape.
//
// A rule has the types `item` and `total`, `add(total, item, weights...)`, and `later`, the rule that combines totals.
// With weights, each element takes the one at its place along its row or column.
#pragma once

#include <weft/algorithm/function.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class Item, class Total, class Operation, class Selector = unchanged>
struct combination {
  using item = Item;
  using total = Total;
  using later = combination<Total, Total, Operation>;

  static constexpr auto add(const auto& sum, const auto& next) {
    return Operation{}(cast<Total>(sum), cast<Total>(Selector{}(cast<Item>(next))));
  }
};

template <class Rule>
inline constexpr bool is_first_rule = !std::same_as<Rule, typename Rule::later>;

/// 16 neighbours read a piece of a row together, and a group takes 16 such pieces.
template <class Rule, class... Weights>
struct fold_pieces {
  static constexpr auto name = name_for<is_first_rule<Rule>>("fold_rows_first", "fold_rows");
  using total = typename Rule::total;
  /// A thread keeps several totals, so that no addition waits for the one before.
  static constexpr int lanes = 16, ways = 4, length = 32 * ways * lanes;

  constexpr void operator()(thread t, in<typename Rule::item, 2> items, out<total> totals, arg<total> identity,
                            arg<int> pieces_in_row, Weights... weights) const {
    const auto lane = t.local_id.x, leader = t.group_id.x * lanes, piece = leader + t.local_id.y;
    auto parts = t.shared<total, lanes, lanes + 1>();
    t.if_(piece < totals.size(), [&] {
      const auto row = piece / pieces_in_row, first = (piece - row * pieces_in_row) * length;
      const auto count = weft::min(items.columns() - first, length), whole = count & -(ways * lanes);
      auto a = t.var(identity), b = a, c = a, d = a;
      const auto take = [&](auto& sum, const auto& offset) {
        sum = Rule::add(sum, items(row, first + offset + lane), weights[first + offset + lane]...);
      };
      t.for_(0, whole, ways * lanes,
             [&](auto k) { take(a, k), take(b, k + lanes), take(c, k + 2 * lanes), take(d, k + 3 * lanes); });
      t.for_(whole, count, lanes, [&](auto k) { t.if_(lane < count - k, [&] { take(a, k); }); });
      parts(lane, t.local_id.y) = Rule::later::add(Rule::later::add(a, b), Rule::later::add(c, d));
    });
    t.barrier();
    t.if_(t.local_id.y == 0, [&] {
      t.if_(leader + lane < totals.size(), [&] {
        auto sum = t.var(parts(0, lane));
        t.for_(1, lanes, [&](auto other) { sum = Rule::later::add(sum, parts(other, lane)); });
        totals[leader + lane] = sum;
      });
    });
  }
};

/// The elements that a thread combines are `jump` apart. All take `count` of them, and those in a corner one more.
template <class Rule, class... Weights>
struct fold_strands {
  static constexpr auto name = name_for<is_first_rule<Rule>>("fold_columns_first", "fold_columns");
  using total = typename Rule::total;

  constexpr void operator()(thread t, in<typename Rule::item> items, out<total, 2> totals, arg<total> identity,
                            arg<std::int64_t> stride, arg<std::int64_t> jump, arg<int> count, arg<int> corner_x,
                            arg<int> corner_y, Weights... weights) const {
    const auto x = t.global_id.x, y = t.global_id.y;
    auto sum = t.var(identity);
    const auto take = [&](const auto& j) {
      sum = Rule::add(sum, items[y * stride + j * jump + x], weights[y + j * t.grid_size.y]...);
    };
    t.for_(0, count, take);
    t.if_(y < corner_y, [&] { t.if_(x < corner_x, [&] { take(count); }); });
    totals(y, x) = sum;
  }
};

/// Only what the user's lambdas do.
template <class Rule, class... Weights>
struct fold_once {
  constexpr void operator()(thread /*t*/, in<typename Rule::item> items, inout<typename Rule::total> totals,
                            Weights... weights) const {
    totals[0] = Rule::add(totals[0], items[0], weights[0]...);
  }
};

template <class Rule, class Options, class... Weights>
struct folding {
  using total = typename Rule::total;
  using later = folding<typename Rule::later, Options>;
  using mode = checking_divisions<fold_once<Rule, Weights...>, Options>;

  static void along_rows(const stepper& next, const operand& items, const operand& totals, total identity,
                         const std::same_as<operand> auto&... weights) {
    using step = fold_pieces<Rule, Weights...>;
    const bits count = std::max<bits>(pieces(items.columns, step::length), 1);
    const operand partial = count == 1 ? totals : next.scratch<total>(items.rows * count);
    next.run<step, mode>(grid(rounded_up(partial.size(), step::lanes), step::lanes).group(step::lanes, step::lanes),
                         items, partial, identity, count, weights...);
    if (count > 1) later::along_rows(next, partial.as_matrix(items.rows, count), totals, identity);
  }

  static void along_columns(const stepper& next, const operand& items, const operand& totals, total identity,
                            const std::same_as<operand> auto&... weights) {
    constexpr bits most = 16;  // each is a stream of its own, and a processor prefetches only so many
    const bits strands = std::max<bits>(pieces(items.rows, most), 1), spare = items.rows % strands;
    const operand partial =
        (strands == 1 ? totals : next.scratch<total>(strands * items.columns)).as_matrix(strands, items.columns);
    // Rows with no gaps and no weights run together, so that short ones fill vectors too.
    const bool joins = sizeof...(Weights) == 0 && items.stride == items.columns && partial.size() >> 31 == 0;
    const operand lines = joins ? partial.as_matrix(1, partial.size()) : partial;
    next.run<fold_strands<Rule, Weights...>, mode>(grid(lines.columns, lines.rows), items.as_range(), lines, identity,
                                                   items.stride, strands * items.stride, items.rows / strands,
                                                   joins ? spare * items.columns : items.columns,
                                                   joins ? std::min<bits>(spare, 1) : spare, weights...);
    if (strands > 1) later::along_columns(next, partial, totals, identity);
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
