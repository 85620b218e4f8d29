// tanh and erf: odd functions that rise to 1. Each is one formula over its whole domain, with no branch to select.
#pragma once

#include <weft/ir/math/coefficients.hpp>
#include <weft/ir/math/floats.hpp>

namespace weft::detail::ir::math {
/// w / sqrt(base + w^2), where w = x + x^3 leg(x^2); for tanh, w is sinh. The nearer the result is to 1, the less an
/// error in w counts, and it cannot pass 1. A plain ratio of polynomials would add up the roundings of both.
constexpr value leg_over_hypotenuse(value unbounded, double reach, double base, coefficients leg) {
  const value x = clamp(unbounded, -reach, reach);
  const value square = x * x;
  const value w = fma(x * square, polynomial(precision::exact, square, leg), x);
  return w / sqrt(fma(w, w, base));
}

/// x above(x^2) / below(x^2). Where x^2 passes `reach` only the factor x still grows, and takes the result to the
/// clamp.
constexpr value odd_ratio(value x, double reach, coefficients above, coefficients below) {
  const value square = lesser(reach, x * x);
  const value numerator = x * polynomial(precision::fast, square, above);
  return clamp(numerator / polynomial(precision::fast, square, below), -1, 1);
}

constexpr value tanh(precision mode, value x) {
  const scalar type = x.type;
  if (mode == precision::fast)
    return odd_ratio(x, fit::tanh_ratio_reach.of(type), fit::tanh_above.of(type), fit::tanh_below.of(type));
  return leg_over_hypotenuse(x, fit::tanh_reach.of(type), fit::tanh_base.of(type), fit::tanh_leg.of(type));
}

constexpr value erf(precision mode, value x) {
  const scalar type = x.type;
  if (mode == precision::fast)
    return odd_ratio(x, fit::erf_ratio_reach.of(type), fit::erf_above.of(type), fit::erf_below.of(type));
  return leg_over_hypotenuse(x, fit::erf_reach.of(type), fit::erf_base.of(type), fit::erf_leg.of(type));
}
}  // namespace weft::detail::ir::math
