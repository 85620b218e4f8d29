// Refuses an atomic's unnamed result as an operand. Operators and functions take constant references, which cannot tell
// a name from a temporary. These overloads can.
#pragma once

#include <weft/expr/floats.hpp>
#include <weft/expr/math.hpp>
#include <weft/expr/shading.hpp>
#include <weft/expr/words.hpp>
#include <weft/kernel/make.hpp>

#include <boost/preprocessor/seq/for_each.hpp>

namespace weft::detail::simt {
/// Refuses `operands`, and then gives what `operation` makes of them, so that no other error follows.
template <class... Operands>
constexpr auto despite_unnamed(auto operation, const Operands&... operands) {
  expr::refuse(owner_of(std::tie(operands...)), require_named_result<never<Operands...>>);
  return operation(operands...);
}

template <class... Operands>
concept has_unnamed_result = (is_unnamed_result<Operands> || ...);
}  // namespace weft::detail::simt

namespace weft {
#define WEFT_UNARY(r, unused, symbol)                                                \
  template <detail::simt::has_unnamed_result A>                                      \
  constexpr auto operator symbol(A&& a) {                                            \
    return detail::simt::despite_unnamed([](const auto& x) { return symbol x; }, a); \
  }
#define WEFT_BINARY(r, unused, symbol)                                                                   \
  template <class A, class B>                                                                            \
    requires detail::simt::has_unnamed_result<A, B>                                                      \
  constexpr auto operator symbol(A&& a, B&& b) {                                                         \
    return detail::simt::despite_unnamed([](const auto& x, const auto& y) { return x symbol y; }, a, b); \
  }
#define WEFT_FUNCTION(r, unused, name)                                                                          \
  template <class... Operands>                                                                                  \
    requires detail::simt::has_unnamed_result<Operands...>                                                      \
  constexpr auto name(Operands&&... operands) {                                                                 \
    return detail::simt::despite_unnamed([](const auto&... each) { return weft::name(each...); }, operands...); \
  }
#define WEFT_CAST(r, unused, name)                                                               \
  template <element To, detail::simt::has_unnamed_result From>                                   \
  constexpr auto name(From&& from) {                                                             \
    return detail::simt::despite_unnamed([](const auto& x) { return weft::name<To>(x); }, from); \
  }
#define WEFT_REFUSE(form, ...) BOOST_PP_SEQ_FOR_EACH(form, ~, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))

WEFT_REFUSE(WEFT_UNARY, +, -, ~, !)
WEFT_REFUSE(WEFT_BINARY, +, -, *, /, %, &, |, ^, <<, >>, &&, ||, ==, !=, <, >, <=, >=)
WEFT_REFUSE(WEFT_CAST, cast, bit_cast)
WEFT_REFUSE(WEFT_FUNCTION, if_else, abs, min, max, clamp, round, nearbyint, fma, floor, ceil, trunc, sqrt, fmod,
            remainder, exp, exp2, expm1, log, log2, log10, log1p, cbrt, sin, cos, tan, asin, acos, atan, sinh, cosh,
            tanh, asinh, acosh, atanh, erf, erfc, tgamma, lgamma, pow, hypot, atan2, rsqrt)
WEFT_REFUSE(WEFT_FUNCTION, isnan, isfinite, isinf, isnormal, signbit, copysign, fmin, fmax, fdim, nextafter, logb,
            ilogb, ldexp, frexp, modf, mix, step, smoothstep, sign, popcount, countl_zero, countr_zero, rotl, rotr,
            mul_hi)

#undef WEFT_UNARY
#undef WEFT_BINARY
#undef WEFT_FUNCTION
#undef WEFT_CAST
#undef WEFT_REFUSE
}  // namespace weft
