// tan(x) is tan(r) or -1 / tan(r), where r = x - n pi / 2 is at most pi / 4.
#pragma once

#include <weft/ir/math/sin_cos_far.hpp>

namespace weft::detail::ir::math {
/// tan(r), or its reciprocal where `inverted`. As a ratio of polynomials, either takes one division.
constexpr value reduced_tan(value r, value inverted) {
  const value square = r * r;
  // Adding 0 turns a product of -0 into +0, without which tan(-0) would be +0.
  const value excess = fma(polynomial(precision::exact, square, fit::tan_above.of(r.type).subspan(1)), square, 0);
  const value above = fma(r, excess, r);
  const value below = polynomial(precision::exact, square, fit::tan_below.of(r.type));
  return select(inverted, below, above) / select(inverted, above, below);
}

constexpr value tan(value x) {
  const scalar type = x.type;
  const value shifted = fma(x, 2 * fit::inverse_pi.of(type), rounder(type));
  const value n = shifted - rounder(type);
  value r = x;
  for (const double part : fit::pi_parts.of(type)) r = fma(n, -part / 2, r);
  const value odd = (encoding(shifted) & 1) == 1;
  const value near = reduced_tan(select(odd, -r, r), odd);
  return x.owner->emit(opcode::tan_far, type, absolute(x) > exact_wave_reach.of(type), x, near);
}

/// The magnitude follows from the distance to the nearest quarter turn, and the sign from the quadrant.
constexpr value far_tan(value x) {
  const bits one = sign_bit(x.type);
  const double_word turns = half_turns(x);
  const value mirror = 0 - (turns.high << 2 >> (width_of(x.type) - 1));
  const value folded = turns.high ^ mirror;
  const value r = to_radians(precision::exact, x, {folded & (one / 4 - 1), turns.low ^ mirror});
  const value sign = reinterpret(x.type, (turns.high << 1) ^ encoding(x));
  return with_sign_of(sign, reduced_tan(r, (folded & (one / 2)) != 0));
}
}  // namespace weft::detail::ir::math
