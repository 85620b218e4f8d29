// What the math functions use of the layout of a float.
#pragma once

#include <weft/ir/primitives.hpp>

#include <limits>

namespace weft::detail::ir::math {
inline constexpr double infinite = std::numeric_limits<double>::infinity();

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

/// A number held as the sum of a float and a much smaller one.
struct extended {
  value high, low;
};
}  // namespace weft::detail::ir::math
