// pow(x, y) = exp(y log|x|), with a sign.
#pragma once

#include <weft/ir/math/exp.hpp>
#include <weft/ir/math/log.hpp>

namespace weft::detail::ir::math {
/// `a * b + c` and its rounding error, where the product is much smaller than `c`.
constexpr extended fma_with_error(const term& a, const term& b, const term& c) {
  const value sum = fma(a, b, c);
  return {sum, fma(a, b, c - sum)};
}

/// The logarithm of an `x` that is not negative, with the extra bits that pow loses when y log(x) is in the hundreds.
/// Of the series 2 s + s^3 k(s^2) for log(m), both s and the second term carry their rounding errors.
constexpr extended extended_log(value x) {
  const scalar type = x.type;
  const coefficients ln2 = fit::ln2_parts.of(type);
  const coefficients tail = fit::atanh_long_tail.of(type);
  const value tiny = x < least_normal.of(type);
  const factors parts = factorize(select(tiny, x * power_of_two(lift), x));
  const value e = fma(parts.exponent, parts.unit, select(tiny, term(-lift).like(x), 0));

  const value f = parts.mantissa - 1;
  const value s = f / (parts.mantissa + 1);
  const value square = s * s;
  // What the division left over adds remainder / (1 + s) to the logarithm.
  const value remainder = fma(s, 1 - parts.mantissa, fma(s, -2, f));
  const value slope = (1 - s) * fma(square, square + 1, 1);

  const value cube = square * s;
  const value cube_error = fma(fma(s, s, -square), s, fma(square, s, -cube));
  const extended k = fma_with_error(square, polynomial(precision::exact, square, tail.subspan(1)), tail[0]);
  const extended linear = fma_with_error(s, 2, e * ln2[0]);
  const extended cubic = fma_with_error(cube, k.high, linear.high);
  const value small = fma(cube, k.low, fma(cube_error, k.high, remainder * slope));
  const value low = fma(e, ln2[1], small + (linear.low + cubic.low));
  return {cubic.high + select(x == 0, -infinite, only_unbounded(x)), low};
}

/// Unlike `exact_exp`, this errs by less than half an ulp before it rounds, so that pow(3, 2) is exactly 9.
constexpr value extended_exp(extended power) {
  const scalar type = power.high.type;
  const coefficients ln2 = fit::ln2_parts.of(type);
  const double shift = rounder(type, 2 * exponent_bias(type));

  const value x = clamp(power.high, -exp_reach.of(type), exp_reach.of(type));
  const value shifted = fma(x, fit::inverse_ln2.of(type), shift);
  const value n = shifted - shift;
  const value r_high = fma(n, -ln2[0], x);
  const value r_low = fma(n, -ln2[1], select(x == power.high, power.low, 0));
  const value r = r_high + r_low;
  const value reduced = 1 + (r_high + fma(r * r, polynomial(precision::exact, r, fit::exp_tail.of(type)), r_low));

  // 2^n in two factors, each a normal float.
  const value fields = encoding(shifted);
  const value half = fields >> 1;
  return reduced * from_exponent(type, half) * from_exponent(type, fields - half);
}

constexpr value exact_positive_pow(value x, value y) {
  const extended logarithm = extended_log(x);
  const value high = y * logarithm.high;
  return extended_exp({high, fma(y, logarithm.low, fma(y, logarithm.high, -high))});
}

constexpr value pow(precision mode, value x, value unbounded_y) {
  // As an exponent this acts as infinity does: it is even, and takes any base but 1 and -1 to 0 or to overflow.
  constexpr double saturating = 0x1p70;
  const value y = clamp(unbounded_y, -saturating, saturating);
  const value base = absolute(x);
  const value magnitude =
      mode == precision::exact ? exact_positive_pow(base, y) : unary(opcode::exp, y * unary(opcode::log, base));

  const value whole = trunc(y) == y;
  const value half = y * 0.5;
  const value with_sign = select(trunc(half) == half, magnitude, with_sign_of(x, magnitude));
  const value fractional = select((x < 0) & (x > -infinite), not_a_number(x), magnitude);
  return select((y == 0) | (x == 1), 1, select(whole, with_sign, fractional));
}
}  // namespace weft::detail::ir::math
