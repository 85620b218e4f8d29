// The functions of <cmath> that round to the nearest whole number.
#pragma once

#include <weft/expr/cast.hpp>
#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/arithmetic.hpp>

namespace weft {
/// The nearest whole number; ties go away from zero.
template <detail::expr::operand X>
constexpr auto round(const X& x) {
  return detail::expr::apply<detail::expr::real_type<X>, detail::ir::round_away>(x);
}

/// The nearest whole number; ties go to the even one.
template <detail::expr::operand X>
constexpr auto nearbyint(const X& x) {
  return detail::expr::apply<detail::expr::real_type<X>, detail::ir::of_one<detail::opcode::nearest>>(x);
}

/// The same as `nearbyint`.
template <detail::expr::operand X>
constexpr auto rint(const X& x) {
  return weft::nearbyint(x);
}

#define WEFT_TO_INTEGER(name, type, rounded)   \
  template <detail::expr::operand X>           \
  constexpr auto name(const X& x) {            \
    return weft::cast<type>(weft::rounded(x)); \
  }

/// These round, and then convert as `cast` does.
WEFT_TO_INTEGER(lround, long, round)
WEFT_TO_INTEGER(llround, long long, round)
WEFT_TO_INTEGER(lrint, long, rint)
WEFT_TO_INTEGER(llrint, long long, rint)

#undef WEFT_TO_INTEGER
}  // namespace weft
