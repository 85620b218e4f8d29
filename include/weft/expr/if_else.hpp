#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/logic.hpp>

namespace weft {
/// `condition ? yes : no`. The operand that is not selected cannot fault.
template <detail::expr::operand Condition, detail::expr::operand Yes, detail::expr::operand No>
constexpr auto if_else(const Condition& condition, const Yes& yes, const No& no) {
  return detail::expr::apply<detail::expr::choice_type<Yes, No>, detail::ir::if_else>(condition, yes, no);
}
}  // namespace weft
