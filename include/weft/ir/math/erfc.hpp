// erfc(x) = exp(-x^2) (1 + p) / (1 + 2 x) for a positive x, where p is small and smooth in q = (x - c) / (x + c).
#pragma once

#include <weft/ir/math/extended.hpp>

namespace weft::detail::ir::math {
/// Each of the two quotients is corrected by its remainder, which undoes the rounding of its operands too.
constexpr value erfc(value x) {
  const scalar type = x.type;
  const double c = fit::erfc_centre.of(type);
  const value a = lesser(fit::erfc_reach.of(type), absolute(x));

  const value over_sum = 1 / (a + c);
  const value rough = fma(over_sum, -2 * c, 1);
  const value q = fma(fma(-rough, a, fma(rough + 1, -c, a)), over_sum, rough);
  const value p = polynomial(precision::exact, q, fit::erfc_excess.of(type));

  const value over_line = 1 / fma(a, 2, 1);
  const value ratio = fma(p, over_line, over_line);
  const value ratio_error = ((fma(ratio, -2 * a, 1) - ratio) + p) * over_line;

  const value square = a * a;
  const value bell = extended_exp({-square, fma(-a, a, square)});
  const value tail = fma(ratio, bell, ratio_error * bell);
  return select(x < 0, 2 - tail, absolute(tail));
}
}  // namespace weft::detail::ir::math
