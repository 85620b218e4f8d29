#pragma once

#include <weft/expr/expression.hpp>

namespace weft::detail::expr {
constexpr ir::value marked_precise(scalar /*type*/, ir::value x) {
  return ir::is_constant(x) ? x : ir::unary(opcode::precise, x);
}
}  // namespace weft::detail::expr

namespace weft {
/// `x`, with the bits that it has without `fast_math`: nothing that goes into it is fused or approximated.
template <detail::expr::operand X>
constexpr auto precise(const X& x) {
  return detail::expr::apply<detail::expr::type_of<X>, detail::expr::marked_precise>(x);
}
}  // namespace weft
