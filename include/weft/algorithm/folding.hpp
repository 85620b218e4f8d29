// Combines the elements of each row or column of a matrix, in a tree that depends only on its shape.
#pragma once

#include <weft/algorithm/function.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// A rule has the types `item` and `total`, `add(total, item, weights...)`, and `later`, the rule that combines totals.
/// It may be given weights, of which each element takes the one at its place along the line. Later rules get none.
constexpr auto weight_at(const auto& weights, const auto& place) {
  return if_else(place < weights.size(), weights[place], 1);
}

/// The elements that a thread combines are `jump` apart. All take `count` of them, and those in a corner one more.
template <class Rule, bool AlongRows, class... Weights>
struct fold_strands {
  static constexpr name_text name = Rule::strands_name;
  using total = typename Rule::total;

  constexpr void operator()(thread t, in<typename Rule::item> items, out<total, 2> totals, arg<total> identity,
                            arg<std::int64_t> stride, arg<std::int64_t> jump, arg<int> count, arg<int> corner_x,
                            arg<int> corner_y, Weights... weights) const {
    const auto x = t.global_id.x, y = t.global_id.y;
    auto sum = t.var(identity);
    const auto take = [&](const auto& j) {
      [[maybe_unused]] const auto place = AlongRows ? x + j * t.grid_size.x : y + j * t.grid_size.y;
      sum = Rule::add(sum, items[y * stride + j * jump + x], weight_at(weights, place)...);
    };
    t.for_(0, count, take);
    t.if_(x < corner_x && y < corner_y, [&] { take(count); });
    totals(y, x) = sum;
  }
};

/// A thread takes a whole row, which is short.
template <class Rule, class... Weights>
struct fold_short_rows {
  static constexpr name_text name = Rule::rows_name;
  using total = typename Rule::total;

  constexpr void operator()(thread t, in<typename Rule::item, 2> items, out<total> totals, arg<total> identity,
                            Weights... weights) const {
    auto sum = t.var(identity);
    t.for_(0, items.columns(),
           [&](auto k) { sum = Rule::add(sum, items(t.global_id.x, k), weight_at(weights, k)...); });
    totals[t.global_id.x] = sum;
  }
};

template <class Rule, class Options, class... Weights>
struct folding {
  using total = typename Rule::total;
  using later = folding<typename Rule::later, Options, Weights...>;

  static void along_rows(const stepper& next, const operand& items, const operand& totals, total identity,
                         const std::same_as<operand> auto&... weights) {
    constexpr bits lanes = 32, most = 32;  // a warp reads together, and a thread combines at most this many
    if (items.columns <= most) {
      using step = fold_short_rows<Rule, Weights...>;
      return next.run<step, checking_divisions<step, Options>>(grid(items.rows), items, totals, identity, weights...);
    }
    const bits strands = rounded_up(pieces(items.columns, most), lanes);
    const operand partial = next.scratch<total>(items.rows * strands).as_matrix(items.rows, strands);
    strand<true>(next, items, partial, identity, strands, items.columns / strands, items.columns % strands, items.rows,
                 weights...);
    later::along_rows(next, partial, totals, identity, weights.emptied()...);
  }

  static void along_columns(const stepper& next, const operand& items, const operand& totals, total identity,
                            const std::same_as<operand> auto&... weights) {
    constexpr bits most = 16;  // each is a stream of its own, and a processor prefetches only so many
    const bits strands = std::max<bits>(pieces(items.rows, most), 1), spare = items.rows % strands;
    const operand partial = strands == 1 ? totals : next.scratch<total>(strands * items.columns);
    // Rows with no gaps and no weights run together, so that short ones fill vectors too.
    const bool joins = items.stride == items.columns && partial.size() >> 31 == 0 && ((weights.size() == 0) && ...);
    strand<false>(next, items, joins ? partial.as_matrix(1, partial.size()) : partial.as_matrix(strands, items.columns),
                  identity, strands * items.stride, items.rows / strands, joins ? spare * items.columns : items.columns,
                  joins ? 1 : spare, weights...);
    if (strands > 1)
      later::along_columns(next, partial.as_matrix(strands, items.columns), totals, identity, weights.emptied()...);
  }

 private:
  template <bool AlongRows>
  static void strand(const stepper& next, const operand& items, const operand& partial, total identity, bits jump,
                     bits count, bits corner_x, bits corner_y, const auto&... weights) {
    using step = fold_strands<Rule, AlongRows && sizeof...(Weights) != 0, Weights...>;
    next.run<step, checking_divisions<step, Options>>(grid(partial.columns, partial.rows), items.as_range(), partial,
                                                      identity, items.stride, jump, count, corner_x, corner_y,
                                                      weights...);
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
