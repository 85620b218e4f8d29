// log(x) = e log(2) + log(m), where x = 2^e m, and m is between sqrt(1/2) and sqrt(2).
#pragma once

#include <weft/ir/math/coefficients.hpp>
#include <weft/ir/math/floats.hpp>

namespace weft::detail::ir::math {
/// The e and m of a positive normal float. For any other float they are finite.
struct factors {
  value exponent;  ///< e, once multiplied by `unit`
  double unit;
  value mantissa;
};

/// For an f32, e in the place of the exponent field.
constexpr value exponent_in_place(value x) {
  return (reinterpret(scalar::i32, x) - encoded(x.type, fit::root_half.f32)) & ~fraction_mask(x.type);
}

constexpr factors factorize(value x) {
  const scalar type = x.type;
  if (type == scalar::f32) {
    const value e = exponent_in_place(x);
    return {convert(type, e), 0x1p-23, reinterpret(type, reinterpret(scalar::i32, x) - e)};
  }
  const bits root_half = to_bits(fit::root_half.f64);
  const value moved = encoding(x) + (to_bits(1.0) - root_half);
  const value shifted = reinterpret(type, (moved >> fraction_width(type)) | to_bits(rounder(type)));
  return {shifted - rounder(type, exponent_bias(type)), 1,
          reinterpret(type, (moved & fraction_mask(type)) + root_half)};
}

/// The same for any positive float, with a unit of 1.
constexpr factors factorize_any(value x) {
  const value tiny = x < least_normal.of(x.type);
  const factors parts = factorize(select(tiny, x * power_of_two(lift), x));
  return {fma(parts.exponent, parts.unit, select(tiny, term(-lift).like(x), 0)), 1, parts.mantissa};
}

/// `x` if it is +infinity or NaN, and otherwise 0.
constexpr value only_unbounded(value x) { return greater(0, x - greatest_finite.of(x.type)); }

/// log(1 + f) = 2 atanh(s), where s = f / (2 + f). Writing 2 s as f - s f keeps the error of s out of the first term.
constexpr value log_by_atanh(precision mode, value mantissa, coefficients tail) {
  const value f = mantissa - 1;
  const value s = f / (mantissa + 1);
  const value square = s * s;
  return multiply_add(mode, s, multiply_add(mode, square, polynomial(mode, square, tail), 1 - mantissa), f);
}

/// Finds m by a multiply, so that NaN and infinity pass through the polynomial, whose last coefficient is positive,
/// and need no test. It finds 4 m, because 2^-e can be subnormal.
constexpr value exact_log_f32(value x) {
  const scalar type = x.type;
  const value tiny = x < 2 * least_normal.f32;
  const value lifted = select(tiny, fma(x, power_of_two(lift), 0), x);  // adding 0 clears the sign of -0
  const value e = exponent_in_place(lifted);
  // As integers, negative floats are at most -1, which as a float is NaN.
  const value positive = reinterpret(type, greater(reinterpret(scalar::i32, lifted), -1));
  const value f = fma(positive, reinterpret(type, to_bits(4.0F) - e), -4);

  const value offset = select(tiny, select(x == 0, -infinite, term(-lift * fit::ln2.f64).like(x)), 0);
  const value whole = fma(convert(type, e), 0x1p-23 * fit::ln2.f32, offset);
  return fma(horner(precision::exact, f, fit::log_quarter_f32), f, whole);
}

constexpr value exact_log_f64(value x) {
  const value tiny = x < least_normal.f64;
  const factors parts = factorize(select(tiny, x * power_of_two(lift), x));
  const value offset =
      select(tiny, select(x == 0, -infinite, select(x < 0, not_a_number(x), -lift * fit::ln2.f64)), only_unbounded(x));
  return fma(parts.exponent, fit::ln2.f64, log_by_atanh(precision::exact, parts.mantissa, fit::atanh_tail_f64)) +
         offset;
}

/// Subnormals count as 0. The special cases come in through an addend, beside the polynomial and not after it.
constexpr value fast_log(value x) {
  const scalar type = x.type;
  const factors parts = factorize(x);
  const value offset = select(x < least_normal.of(type), select(x < 0, not_a_number(x), -infinite), only_unbounded(x));
  const value whole = parts.exponent * (parts.unit * fit::ln2.of(type)) + offset;
  if (type == scalar::f64) return log_by_atanh(precision::fast, parts.mantissa, fit::atanh_short_tail_f64) + whole;
  const value f = parts.mantissa - 1;
  return horner(precision::fast, f, fit::log_ratio_f32) * f + whole;
}

constexpr value log(precision mode, value x) {
  if (mode == precision::fast) return fast_log(x);
  return x.type == scalar::f32 ? exact_log_f32(x) : exact_log_f64(x);
}

/// A power of two gives its exponent exactly.
constexpr value log2(value x) {
  const factors parts = factorize_any(x);
  const value fraction = log_by_atanh(precision::exact, parts.mantissa, fit::atanh_long_tail.of(x.type));
  const value special = select(x == 0, -infinite, select(x < 0, not_a_number(x), only_unbounded(x)));
  return fma(fraction, fit::inverse_ln2.of(x.type), parts.exponent) + special;
}

/// What rounding took from 1 + x comes back through the slope of the logarithm.
constexpr value log1p(value x) {
  const value sum = 1 + x;
  const value lost = select(has_exponent(sum), (x - (sum - 1)) / sum, 0);
  return select(sum == 1, x, unary(opcode::log, sum) + lost);
}
}  // namespace weft::detail::ir::math
