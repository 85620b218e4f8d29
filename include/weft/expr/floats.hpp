// The functions of <cmath> that classify a float, take it apart or put it together. All are exact.
#pragma once

#include <weft/expr/operators.hpp>
#include <weft/expr/words.hpp>
#include <weft/ir/rules/arithmetic.hpp>
#include <weft/ir/rules/floats.hpp>

#include <tuple>

namespace weft {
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

/// Whether `x` is infinite, with either sign.
template <detail::expr::operand X>
constexpr auto isinf(const X& x) {
  return detail::expr::apply<bool, detail::ir::is_infinite>(x);
}

/// Whether `x` is finite, and neither zero nor subnormal.
template <detail::expr::operand X>
constexpr auto isnormal(const X& x) {
  return detail::expr::apply<bool, detail::ir::is_normal>(x);
}

/// Whether either is NaN.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto isunordered(const A& a, const B& b) {
  return weft::isnan(a) || weft::isnan(b);
}

/// `FP_NAN`, `FP_INFINITE`, `FP_ZERO`, `FP_SUBNORMAL` or `FP_NORMAL`.
template <detail::expr::operand X>
constexpr auto fpclassify(const X& x) {
  return detail::expr::apply<int, detail::ir::class_of>(x);
}

/// Whether `x` has a minus sign, as -0 does.
template <detail::expr::operand X>
constexpr auto signbit(const X& x) {
  return detail::expr::apply<bool, detail::ir::has_sign_bit>(x);
}

/// The magnitude of `a`, with the sign of `b`.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto copysign(const A& a, const B& b) {
  return detail::expr::apply<detail::expr::real_type<A, B>, detail::ir::copy_sign>(a, b);
}

/// As `min`, but a NaN gives way to the other operand.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto fmin(const A& a, const B& b) {
  return detail::expr::apply<detail::expr::real_type<A, B>, detail::ir::extreme_number<detail::opcode::lesser>>(a, b);
}

/// As `max`, but a NaN gives way to the other operand.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto fmax(const A& a, const B& b) {
  return detail::expr::apply<detail::expr::real_type<A, B>, detail::ir::extreme_number<detail::opcode::greater>>(a, b);
}

/// `a - b`, or +0 where that is not positive.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto fdim(const A& a, const B& b) {
  return detail::expr::apply<detail::expr::real_type<A, B>, detail::ir::positive_difference>(a, b);
}

/// The float next to `from` on the way to `to`.
template <detail::expr::operand From, detail::expr::operand To>
constexpr auto nextafter(const From& from, const To& to) {
  return detail::expr::apply<detail::expr::real_type<From, To>, detail::ir::next_after>(from, to);
}

/// The power of two at or below |x|, as its exponent.
template <detail::expr::operand X>
constexpr auto logb(const X& x) {
  return detail::expr::apply<detail::expr::real_type<X>, detail::ir::real_exponent>(x);
}

/// As `logb`, but an `int`: `FP_ILOGB0` for 0, `FP_ILOGBNAN` for NaN and `INT_MAX` for an infinity.
template <detail::expr::operand X>
constexpr auto ilogb(const X& x) {
  return detail::expr::apply<int, detail::ir::integer_exponent>(x);
}

/// `x` times 2 to the power `n`, which is an integer of any width.
template <detail::expr::operand X, detail::expr::operand N>
constexpr auto ldexp(const X& x, const N& n) {
  return detail::expr::on_words<detail::expr::real_type<X>, detail::ir::load_exponent, N>(x, n);
}

/// The same as `ldexp`.
template <detail::expr::operand X, detail::expr::operand N>
constexpr auto scalbn(const X& x, const N& n) {
  return weft::ldexp(x, n);
}

/// A tuple of a fraction from 1/2 to below 1 in magnitude, and the `int` with which `ldexp` gives `x` back. For a zero,
/// an infinity or NaN they are `x` and 0.
template <detail::expr::operand X>
constexpr auto frexp(const X& x) {
  return std::tuple{detail::expr::apply<detail::expr::real_type<X>, detail::ir::frexp_fraction>(x),
                    detail::expr::apply<int, detail::ir::frexp_exponent>(x)};
}

/// A tuple of the fractional part and the whole part, each with the sign of `x`.
template <detail::expr::operand X>
constexpr auto modf(const X& x) {
  using type = detail::expr::real_type<X>;
  return std::tuple{detail::expr::apply<type, detail::ir::fractional_part>(x),
                    detail::expr::apply<type, detail::ir::of_one<detail::opcode::trunc>>(x)};
}
}  // namespace weft
