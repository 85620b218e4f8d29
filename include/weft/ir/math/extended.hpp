// Arithmetic with more bits than a float has, for the functions that would magnify its roundings.
#pragma once

#include <weft/ir/math/exp.hpp>
#include <weft/ir/math/log.hpp>

namespace weft::detail::ir::math {
/// A number held as the sum of a float and a much smaller one, which means nothing if the first is not finite.
struct extended {
  value high, low;
};

/// `a * b + c` and its rounding error, where the product is much smaller than `c`.
constexpr extended fma_with_error(const term& a, const term& b, const term& c) {
  const value sum = fma(a, b, c);
  return {sum, fma(a, b, c - sum)};
}

constexpr extended extended_sum(extended a, extended b) {
  const value sum = a.high + b.high;
  const value from_b = sum - a.high;
  return {sum, ((a.high - (sum - from_b)) + (b.high - from_b)) + (a.low + b.low)};
}

constexpr extended extended_product(value a, extended b) {
  const value high = a * b.high;
  return {high, fma(a, b.low, fma(a, b.high, -high))};
}

constexpr extended negated(extended a) { return {-a.high, -a.low}; }

constexpr extended choose(value condition, extended yes, extended no) {
  return {select(condition, yes.high, no.high), select(condition, yes.low, no.low)};
}

/// The logarithm of an `x` that is not negative, with the extra bits that pow loses when y log(x) is in the hundreds.
/// Of the series 2 s + s^3 k(s^2) for log(m), both s and the second term carry their rounding errors.
constexpr extended extended_log(value x) {
  const scalar type = x.type;
  const coefficients ln2 = fit::ln2_parts.of(type);
  const coefficients tail = fit::atanh_long_tail.of(type);
  const factors parts = factorize_any(x);
  const value e = parts.exponent;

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
  const value x = clamp(power.high, -exp_reach.of(type), exp_reach.of(type));
  const exp_reduction reduced = reduce_by_ln2(x, 2 * exponent_bias(type));
  const value low = fma(reduced.n, -fit::ln2_parts.of(type)[1], select(x == power.high, power.low, 0));
  return times_power_of_two(1 + small_expm1(reduced.high, low), reduced.field);
}

/// The extra bits make a power of ten give its exponent exactly.
constexpr value log10(value x) {
  const coefficients scale = fit::inverse_ln10_parts.of(x.type);
  const extended natural = extended_log(x);
  const value rest = select(has_exponent(x), fma(natural.high, scale[1], natural.low * scale[0]), 0);
  return select(x < 0, not_a_number(x), fma(natural.high, scale[0], rest));
}
}  // namespace weft::detail::ir::math
