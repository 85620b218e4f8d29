// What the math functions use of the layout of a float.
#pragma once

#include <weft/ir/math/polynomial.hpp>

#include <limits>

namespace weft::detail::ir::math {
inline constexpr double infinite = std::numeric_limits<double>::infinity();
inline constexpr number least_normal{std::numeric_limits<float>::min(), std::numeric_limits<double>::min()};
inline constexpr number greatest_finite{std::numeric_limits<float>::max(), std::numeric_limits<double>::max()};

/// A tiny argument is first multiplied by 2 to this power, which makes any subnormal normal.
inline constexpr int lift = 64;

constexpr unsigned fraction_width(scalar type) { return type == scalar::f32 ? 23 : 52; }
constexpr unsigned exponent_bias(scalar type) { return type == scalar::f32 ? 127 : 1023; }
constexpr bits fraction_mask(scalar type) { return (bits{1} << fraction_width(type)) - 1; }

/// 2^n, for an n that gives a normal double.
constexpr double power_of_two(int n) {
  return from_bits<double>(static_cast<bits>(n + 1023) << fraction_width(scalar::f64));
}

constexpr bits encoded(scalar type, double x) {
  return type == scalar::f32 ? to_bits(static_cast<float>(x)) : to_bits(x);
}

constexpr value not_a_number(value model) { return constant_like(model, sign_bit(model.type) - 1); }

/// Adding this to a float rounds it to an integer, and leaves that integer plus `offset` in the low bits of the sum.
/// It stands in for a conversion, which is slow for 64 bits and undefined for NaN.
constexpr double rounder(scalar type, unsigned offset = 0) {
  return 1.5 * power_of_two(static_cast<int>(fraction_width(type))) + offset;
}

/// The float whose sign and exponent fields are the low bits of `field`, and whose fraction is 0.
constexpr value from_exponent(scalar type, value field) { return reinterpret(type, field << fraction_width(type)); }

/// `x`, moved into a range; NaN stays NaN.
constexpr value clamp(value x, double low, double high) { return greater(low, lesser(high, x)); }

/// x 2^n, where the low bits of `fields` are n plus twice the bias. It takes two factors, each a normal float.
constexpr value times_power_of_two(value x, value fields) {
  const value half = fields >> 1;
  return x * from_exponent(x.type, half) * from_exponent(x.type, fields - half);
}

/// Whether `x` is finite and not zero.
constexpr value has_exponent(value x) { return (absolute(x) > 0) & (absolute(x) < infinite); }

/// What `frexp` gives. The exponent is a signed integer as wide as the float.
struct decomposition {
  value fraction, exponent;
};

constexpr decomposition decompose(value x) {
  const scalar type = x.type;
  const value tiny = absolute(x) < least_normal.of(type);
  const value lifted = encoding(select(tiny, x * power_of_two(lift), x));
  const value exponent = ((lifted & infinity(type)) >> fraction_width(type)) - (exponent_bias(type) - 1);
  const value ordinary = has_exponent(x);
  return {select(ordinary, reinterpret(type, (lifted & ~infinity(type)) | encoded(type, 0.5)), x),
          convert(signed_type(type), select(ordinary, select(tiny, exponent - lift, exponent), 0))};
}
}  // namespace weft::detail::ir::math
