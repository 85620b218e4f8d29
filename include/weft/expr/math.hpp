// Functions of numbers. Each takes expressions, buffers or plain values, and has the result type of its namesake in
// <cmath>.
#pragma once

#include <weft/expr/floats.hpp>
#include <weft/expr/promotion.hpp>
#include <weft/expr/rounding.hpp>
#include <weft/expr/shading.hpp>
#include <weft/expr/words.hpp>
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

/// The magnitude, as a float.
template <detail::expr::operand X>
constexpr auto fabs(const X& x) {
  return detail::expr::apply<detail::expr::real_type<X>, detail::ir::magnitude>(x);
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

/// `a * b + c`, rounded once.
template <detail::expr::operand A, detail::expr::operand B, detail::expr::operand C>
constexpr auto fma(const A& a, const B& b, const C& c) {
  return detail::expr::apply<detail::expr::real_type<A, B, C>, detail::ir::fused>(a, b, c);
}

#define WEFT_REAL_FUNCTION(name)                                 \
  template <detail::expr::operand X>                             \
  constexpr auto name(const X& x) {                              \
    return detail::expr::real_function<detail::opcode::name>(x); \
  }
#define WEFT_REAL_FUNCTION_OF_TWO(name)                                                                        \
  template <detail::expr::operand A, detail::expr::operand B>                                                  \
  constexpr auto name(const A& a, const B& b) {                                                                \
    return detail::expr::apply<detail::expr::real_type<A, B>, detail::ir::of_two<detail::opcode::name>>(a, b); \
  }

/// These are exact, or correctly rounded.
WEFT_REAL_FUNCTION(floor)
WEFT_REAL_FUNCTION(ceil)
WEFT_REAL_FUNCTION(trunc)
WEFT_REAL_FUNCTION(sqrt)
WEFT_REAL_FUNCTION_OF_TWO(fmod)
WEFT_REAL_FUNCTION_OF_TWO(remainder)

/// These are within 4 ulp over the whole domain, and give the same bits on every device.
WEFT_REAL_FUNCTION(exp)
WEFT_REAL_FUNCTION(exp2)
WEFT_REAL_FUNCTION(expm1)
WEFT_REAL_FUNCTION(log)
WEFT_REAL_FUNCTION(log2)
WEFT_REAL_FUNCTION(log10)
WEFT_REAL_FUNCTION(log1p)
WEFT_REAL_FUNCTION(cbrt)
WEFT_REAL_FUNCTION(sin)
WEFT_REAL_FUNCTION(cos)
WEFT_REAL_FUNCTION(tan)
WEFT_REAL_FUNCTION(asin)
WEFT_REAL_FUNCTION(acos)
WEFT_REAL_FUNCTION(atan)
WEFT_REAL_FUNCTION(sinh)
WEFT_REAL_FUNCTION(cosh)
WEFT_REAL_FUNCTION(tanh)
WEFT_REAL_FUNCTION(asinh)
WEFT_REAL_FUNCTION(acosh)
WEFT_REAL_FUNCTION(atanh)
WEFT_REAL_FUNCTION(erf)
WEFT_REAL_FUNCTION(erfc)
WEFT_REAL_FUNCTION(tgamma)
WEFT_REAL_FUNCTION_OF_TWO(pow)
WEFT_REAL_FUNCTION_OF_TWO(hypot)
WEFT_REAL_FUNCTION_OF_TWO(atan2)

/// `1 / sqrt(x)`, which a GPU does in one step under `fast_math`.
WEFT_REAL_FUNCTION(rsqrt)

/// Within 4 ulp; but for an `x` below -2, a result below 1 in magnitude is within 4 ulp of 1.
WEFT_REAL_FUNCTION(lgamma)

#undef WEFT_REAL_FUNCTION
#undef WEFT_REAL_FUNCTION_OF_TWO
}  // namespace weft
