#pragma once

#include <weft/algorithm/algorithm.hpp>
#include <weft/algorithm/folding.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class Rule, class Options, bool AlongRows>
struct line_reduction {
  static constexpr auto name = name_for<AlongRows>("reduce_rows", "reduce_columns");
  using given_options = Options;
  using total = typename Rule::total;
  using parameters = simt::signature<in<typename Rule::item, 2>, out<total>, arg<total>>;

  static void check(const operand& items, const operand& totals, total /*identity*/) {
    if (totals.size() != (AlongRows ? items.rows : items.columns))
      fail("the totals of the ", AlongRows ? "rows" : "columns", " of a matrix of ", items.shape(),
           " do not fit an array of ", totals.shape());
  }

  static void steps(const stepper& next, const operand& items, const operand& totals, total identity) {
    if constexpr (AlongRows) folding<Rule, Options>::along_rows(next, items, totals, identity);
    else folding<Rule, Options>::along_columns(next, items, totals, identity);
  }
};

template <bool AlongRows>
struct reduce_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(never<Arguments...>,
                  "reduce_rows and reduce_columns take a weft::matrix and an array for the totals, whose type can hold "
                  "each element; then perhaps an identity and an operation that give that type, and a selector. "
                  "The lambdas capture nothing.");
  }
};

/// A narrow integer's promotion is undone, so that it wraps as a wide one does.
template <class Result, class Total>
concept fits_total = expr::lossless<Result, Total> || std::same_as<Result, decltype(+Total{})>;

/// The identity converts as a kernel's argument does, so an integer must keep its value.
template <bool AlongRows, class Options, input<2> Items, output<1> Totals, class Total = element_of<Totals>,
          element Identity, function_of<Total, Total> Operation, function_of<element_of<Items>> Selector = unchanged>
  requires element<Total> && expr::lossless<result_of<Selector, element_of<Items>>, Total> &&
           fits_total<result_of<Operation, Total, Total>, Total> &&
           (simt::fit_of<arg<Total>, Identity>() == simt::fit::good)
launch launch_for(reduce_tag<AlongRows> /*tag*/, Options /*options*/, Items&& items, Totals&& totals, Identity identity,
                  Operation /*operation*/, Selector /*selector*/ = {}) {
  return bound<line_reduction<combination<element_of<Items>, Total, Operation, Selector>, Options, AlongRows>>(
      items, std::forward<Totals>(totals), identity);
}

template <bool AlongRows, input<2> Items, output<1> Totals, element Identity, class Operation,
          class Selector = unchanged>
  requires failed_function_of<Operation, element_of<Totals>, element_of<Totals>> ||
           failed_function_of<Selector, element_of<Items>>
launch launch_for(reduce_tag<AlongRows> /*tag*/, auto /*options*/, Items&& /*items*/, Totals&& /*totals*/,
                  Identity /*identity*/, Operation /*operation*/, Selector /*selector*/ = {}) {
  return {};
}

/// It takes no identity, which would pass for a first value and yet be added many times.
template <bool AlongRows, input<2> Items, output<1> Totals, element Total = element_of<Totals>>
  requires std::is_arithmetic_v<Total> && expr::lossless<element_of<Items>, Total>
launch launch_for(reduce_tag<AlongRows> tag, auto options, Items&& items, Totals&& totals) {
  return launch_for(tag, options, items, std::forward<Totals>(totals), Total{}, simt::plus{});
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `reduce_rows(m, totals)` stores the sum of each row. `reduce_rows(m, totals, identity, operation[, selector])`
/// combines them as `reduce` does. Throws unless `totals` has an element for each row, and can hold the identity.
inline constexpr detail::algorithms::algorithm<detail::algorithms::reduce_tag<true>> reduce_rows;

/// The same for each column.
inline constexpr detail::algorithms::algorithm<detail::algorithms::reduce_tag<false>> reduce_columns;
}  // namespace weft::inline WEFT_BUILD
