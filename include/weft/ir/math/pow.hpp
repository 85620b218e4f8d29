// pow(x, y) = exp(y log|x|), with a sign.
#pragma once

#include <weft/ir/math/extended.hpp>

namespace weft::detail::ir::math {
constexpr value pow(precision mode, value x, value unbounded_y) {
  // As an exponent this acts as infinity does: it is even, and takes any base but 1 and -1 to 0 or to overflow.
  constexpr double saturating = 0x1p70;
  const value y = clamp(unbounded_y, -saturating, saturating);
  const value base = absolute(x);
  const value magnitude = mode == precision::exact ? extended_exp(extended_product(y, extended_log(base)))
                                                   : unary(opcode::exp, y * unary(opcode::log, base));

  const value whole = trunc(y) == y;
  const value half = y * 0.5;
  const value with_sign = select(trunc(half) == half, magnitude, with_sign_of(x, magnitude));
  const value fractional = select((x < 0) & (x > -infinite), not_a_number(x), magnitude);
  return select((y == 0) | (x == 1), 1, select(whole, with_sign, fractional));
}
}  // namespace weft::detail::ir::math
