// The small functions of shading languages.
#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/shading.hpp>

namespace weft {
/// `a * (1 - t) + b * t`.
template <detail::expr::operand A, detail::expr::operand B, detail::expr::operand T>
constexpr auto mix(const A& a, const B& b, const T& t) {
  return detail::expr::apply<detail::expr::real_type<A, B, T>, detail::ir::mix>(a, b, t);
}

/// 0 where `x < edge`, and otherwise 1, as a float.
template <detail::expr::operand Edge, detail::expr::operand X>
constexpr auto step(const Edge& edge, const X& x) {
  return detail::expr::apply<detail::expr::real_type<Edge, X>, detail::ir::hard_step>(edge, x);
}

/// `t * t * (3 - 2 * t)`, where `t` is `(x - low) / (high - low)` clamped to between 0 and 1.
template <detail::expr::operand Low, detail::expr::operand High, detail::expr::operand X>
constexpr auto smoothstep(const Low& low, const High& high, const X& x) {
  return detail::expr::apply<detail::expr::real_type<Low, High, X>, detail::ir::smooth_step>(low, high, x);
}

/// -1 or 1, in the type of `+x`. A zero or a NaN stays as it is.
template <detail::expr::operand X>
constexpr auto sign(const X& x) {
  return detail::expr::apply<detail::expr::promoted<X>, detail::ir::sign_of>(x);
}
}  // namespace weft
