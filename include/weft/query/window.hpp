#pragma once

#include <weft/host/window.hpp>
#include <weft/query/summary.hpp>

namespace weft::detail::inline WEFT_BUILD {
inline relation window_states(passes& run, const feed& inputs, std::uint64_t length, std::uint64_t wanted,
                              const ir::monoid& monoid, const host::monoid_loops& loops) {
  const relation rows = run.rows_of(inputs, wanted);
  return run.operate(
      rows, {"aggregates windows", rows.rows - std::min(rows.rows, length - 1), monoid.words},
      [&](operators& device) { return device.window(rows, length, {monoid, inputs.scalars, inputs.arrays}); },
      [&] { return host::window(inputs, rows, length, loops); });
}

/// Its own arguments are the length, and the words of the states.
template <class Before, class... Bound>
struct window_recipe
    : operator_recipe<Before, expr::census{.scalars = 1, .arrays = summary<Before, no_key<false>, Bound...>::words},
                      (Bound::holds + ...)> {
  using sums = summary<Before, no_key<false>, Bound...>;
  using columns = expr::concatenated<typename Bound::columns...>;

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    ++state.scalars;
    flow<columns::width> rows{state.into.constant(true), {}};
    sums::finish(state, rows.columns.data());
    return rows;
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    using monoid = typename sums::template monoid<Options>;
    const std::uint64_t length = at.scalars[0];
    wanted = wanted == 0 ? 0 : saturated_sum(wanted, length - 1);
    return adopt(at, from_first_rows<Before, Options>(
                         run, at.after(window_recipe::own), rows, wanted,
                         [&](std::uint64_t given) {
                           const feed inputs = sums::template inputs<Options>(at.after(window_recipe::own), given);
                           return window_states(run, inputs, length, wanted, monoid::described,
                                                {.words = sums::words, .window = monoid::loops::window});
                         },
                         length - 1));
  }
};

template <class Recipe, aggregate... Aggregators>
auto windowed(const query<Recipe>& source, std::uint64_t length, Aggregators&... aggregators) {
  using columns = typename Recipe::columns;
  if (length == 0) fail("window was given the length 0");
  return extended<window_recipe<Recipe, bound_aggregate<Aggregators, columns>...>>(
      source, {length}, aggregate_arguments<columns>(aggregators)...);
}
}  // namespace weft::detail::inline WEFT_BUILD
