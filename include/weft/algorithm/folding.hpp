// Combines the elements of each row or column of a matrix, in a tree that depends only on its shape.
//
// A rule has the types `item` and `total`, `add(total, item, weights...)`, and `later`, the rule that combines totals.
// One that `sums_floats` has loops of its own on the CPU, which are twice as quick as the kernels are there.
// With weights, each element takes the one at its place along its row or column.
#pragma once

#include <weft/algorithm/function.hpp>
#include <weft/algorithm/line_sums.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class Item, class Total, class Operation, class Selector = unchanged>
struct combination {
  using item = Item;
  using total = Total;
  using later = combination<Total, Total, Operation>;
  static constexpr bool sums_floats =
      std::floating_point<Item> && std::same_as<combination, combination<Item, Item, simt::plus>>;

  static constexpr auto add(const auto& sum, const auto& next) {
    return Operation{}(cast<Total>(sum), cast<Total>(Selector{}(cast<Item>(next))));
  }
};

template <class Rule>
inline constexpr bool is_first_rule = !std::same_as<Rule, typename Rule::later>;

/// 16 neighbours read a piece of a row together, and a group takes that piece of 16 rows.
template <class Rule, class... Weights>
struct fold_pieces {
  static constexpr auto name = name_for<is_first_rule<Rule>>("fold_rows_first", "fold_rows");
  using total = typename Rule::total;
  /// A thread keeps several totals, so that no addition waits for the one before.
  using order = cpu::line_sums<total>;
  static constexpr int lanes = order::lanes, ways = order::ways, length = order::piece;

  constexpr void operator()(thread t, in<typename Rule::item, 2> items, out<total, 2> totals, arg<total> identity,
                            Weights... weights) const {
    const auto lane = t.local_id.x, top = t.group_id.x * lanes, row = top + t.local_id.y, first = t.group_id.y * length;
    auto parts = t.shared<total, lanes, lanes + 1>();
    t.if_(row < items.rows(), [&] {
      const auto count = weft::min(items.columns() - first, length), whole = count & -(ways * lanes);
      auto a = t.var(identity), b = a, c = a, d = a;
      const auto take = [&](auto& sum, const auto& offset) {
        sum = Rule::add(sum, items(row, first + offset + lane), weights[first + offset + lane]...);
      };
      t.for_(0, whole, ways * lanes,
             [&](auto k) { take(a, k), take(b, k + lanes), take(c, k + 2 * lanes), take(d, k + 3 * lanes); });
      t.for_(whole, count, lanes, [&](auto k) { t.if_(lane < count - k, [&] { take(a, k); }); });
      parts(t.local_id.y, lane) = Rule::later::add(Rule::later::add(a, b), Rule::later::add(c, d));
    });
    t.barrier();
    t.if_(t.local_id.y == 0, [&] {
      t.if_(top + lane < items.rows(), [&] {
        auto sum = t.var(parts(lane, 0));
        t.for_(1, lanes, [&](auto other) { sum = Rule::later::add(sum, parts(lane, other)); });
        totals(top + lane, t.group_id.y) = sum;
      });
    });
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame)
    requires Rule::sums_floats
  {
    return host_sums < total, sizeof...(Weights) != 0 > ::pieces(frame), ir::thread_fault{};
  }
};

/// A thread takes a whole row.
template <class Rule, class... Weights>
struct fold_short_rows {
  static constexpr name_text name = "fold_short_rows";
  using total = typename Rule::total;
  static constexpr bits longest = 32;

  constexpr void operator()(thread t, in<typename Rule::item, 2> items, out<total> totals, arg<total> identity,
                            Weights... weights) const {
    auto sum = t.var(identity);
    t.for_(0, items.columns(), [&](auto k) { sum = Rule::add(sum, items(t.global_id.x, k), weights[k]...); });
    totals[t.global_id.x] = sum;
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame)
    requires Rule::sums_floats
  {
    return host_sums < total, sizeof...(Weights) != 0 > ::short_rows(frame), ir::thread_fault{};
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

  static ir::thread_fault on_cpu(const ir::launch_frame& frame)
    requires Rule::sums_floats
  {
    return host_sums < total, sizeof...(Weights) != 0 > ::strands(frame), ir::thread_fault{};
  }
};

template <class Rule, class Options, class... Weights>
struct folding {
  using total = typename Rule::total;
  using later = folding<typename Rule::later, Options>;

  static void along_rows(const stepper& next, const operand& items, const operand& totals, total identity,
                         const std::same_as<operand> auto&... weights) {
    using step = fold_short_rows<Rule, Weights...>;
    if (items.columns > step::longest) return in_pieces(next, items, totals, identity, weights...);
    next.run<step, needed_checks<step, Options>>(grid(items.rows), items, totals, identity, weights...);
  }

  static void in_pieces(const stepper& next, const operand& items, const operand& totals, total identity,
                        const std::same_as<operand> auto&... weights) {
    using step = fold_pieces<Rule, Weights...>;
    const bits count = pieces(items.columns, step::length);
    const operand partial =
        (count == 1 ? totals : next.scratch<total>(items.rows * count)).as_matrix(items.rows, count);
    const grid threads(rounded_up(items.rows, step::lanes), count * step::lanes);
    next.run<step, needed_checks<step, Options>>(threads.group(step::lanes, step::lanes), items, partial, identity,
                                                 weights...);
    if (count > 1) later::in_pieces(next, partial, totals, identity);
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
    using step = fold_strands<Rule, Weights...>;
    next.run<step, needed_checks<step, Options>>(grid(lines.columns, lines.rows), items.as_range(), lines, identity,
                                                 items.stride, strands * items.stride, items.rows / strands,
                                                 joins ? spare * items.columns : items.columns,
                                                 joins ? std::min<bits>(spare, 1) : spare, weights...);
    if (strands > 1) later::along_columns(next, partial, totals, identity);
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
