#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/logic.hpp>

#include <tuple>
#include <utility>

namespace weft {
/// `condition ? yes : no`. The operand that is not selected cannot fault.
template <detail::expr::operand Condition, detail::expr::operand Yes, detail::expr::operand No>
constexpr auto if_else(const Condition& condition, const Yes& yes, const No& no) {
  return detail::expr::apply<detail::expr::choice_type<Yes, No>, detail::ir::if_else>(condition, yes, no);
}

/// The same for each part of two tuples of numbers, such as a fold's state.
template <detail::expr::operand Condition, detail::expr::operand... Yes, detail::expr::operand... No>
  requires(sizeof...(Yes) == sizeof...(No))
constexpr auto if_else(const Condition& condition, const std::tuple<Yes...>& yes, const std::tuple<No...>& no) {
  return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    return std::tuple{weft::if_else(condition, std::get<Is>(yes), std::get<Is>(no))...};
  }(std::index_sequence_for<Yes...>{});
}
}  // namespace weft
