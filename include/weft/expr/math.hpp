// Functions of numbers. Each takes expressions, buffers or plain values, and has the result type of its namesake in
// <cmath>.
#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/arithmetic.hpp>
#include <weft/ir/rules/extrema.hpp>

namespace weft::detail::expr {
template <opcode Op>
constexpr ir::value extreme(scalar type, ir::value a, ir::value b) {
  return ir::extreme(Op, type, a, b);
}

template <opcode Op, operand X>
constexpr auto real_function(const X& x) {
  return apply<real_type<X>, ir::of_one<Op>>(x);
}
}  // namespace weft::detail::expr

namespace weft {
/// The magnitude. That of the lowest signed integer wraps to itself.
template <detail::expr::operand X>
constexpr auto abs(const X& x) {
  return detail::expr::apply<detail::expr::promoted<X>, detail::ir::magnitude>(x);
}

/// The lesser: NaN if either is NaN, and -0 before +0.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto min(const A& a, const B& b) {
  return detail::expr::apply<detail::expr::choice_type<A, B>, detail::expr::extreme<detail::opcode::lesser>>(a, b);
}

/// The greater: NaN if either is NaN, and +0 before -0.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto max(const A& a, const B& b) {
  return detail::expr::apply<detail::expr::choice_type<A, B>, detail::expr::extreme<detail::opcode::greater>>(a, b);
}

/// `min(max(x, low), high)`.
template <detail::expr::operand X, detail::expr::operand Low, detail::expr::operand High>
constexpr auto clamp(const X& x, const Low& low, const High& high) {
  return weft::min(weft::max(x, low), high);
}

/// The nearest whole number; ties go away from zero.
template <detail::expr::operand X>
constexpr auto round(const X& x) {
  return detail::expr::apply<detail::expr::real_type<X>, detail::ir::round_away>(x);
}

/// `a * b + c`, rounded once.
template <detail::expr::operand A, detail::expr::operand B, detail::expr::operand C>
constexpr auto fma(const A& a, const B& b, const C& c) {
  return detail::expr::apply<detail::expr::real_type<A, B, C>, detail::ir::fused>(a, b, c);
}

/// `base` to the power `exponent`, within 4 ulp.
template <detail::expr::operand Base, detail::expr::operand Exponent>
constexpr auto pow(const Base& base, const Exponent& exponent) {
  using type = detail::expr::real_type<Base, Exponent>;
  return detail::expr::apply<type, detail::ir::of_two<detail::opcode::pow>>(base, exponent);
}

/// Whether `x` is NaN.
template <detail::expr::operand X>
constexpr auto isnan(const X& x) {
  return detail::expr::apply<bool, detail::ir::is_nan>(x);
}

/// Whether `x` is neither infinite nor NaN.
template <detail::expr::operand X>
constexpr auto isfinite(const X& x) {
  return detail::expr::apply<bool, detail::ir::is_finite>(x);
}

/// The number of set bits in an integer's own width, as an `int`.
template <detail::expr::operand X>
constexpr auto popcount(const X& x) {
  detail::expr::require_integers<X>();
  return detail::expr::apply<int, detail::ir::count_ones>(x);
}

#define WEFT_REAL_FUNCTION(name)                                 \
  template <detail::expr::operand X>                             \
  constexpr auto name(const X& x) {                              \
    return detail::expr::real_function<detail::opcode::name>(x); \
  }

/// These four are exact, or correctly rounded.
WEFT_REAL_FUNCTION(floor)
WEFT_REAL_FUNCTION(ceil)
WEFT_REAL_FUNCTION(trunc)
WEFT_REAL_FUNCTION(sqrt)

/// These are within 4 ulp over the whole domain, and give the same bits on every device.
WEFT_REAL_FUNCTION(exp)
WEFT_REAL_FUNCTION(log)
WEFT_REAL_FUNCTION(sin)
WEFT_REAL_FUNCTION(cos)
WEFT_REAL_FUNCTION(tanh)
WEFT_REAL_FUNCTION(erf)

#undef WEFT_REAL_FUNCTION
}  // namespace weft
