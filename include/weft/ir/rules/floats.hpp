// The functions of <cmath> that read or set the sign, the exponent or the last bit of a float. All are exact.
#pragma once

#include <weft/ir/math/floats.hpp>
#include <weft/ir/rules/extrema.hpp>

#include <cmath>

namespace weft::detail::ir {
constexpr value copy_sign(scalar type, value magnitude, value sign) {
  magnitude = absolute(cast(type, magnitude));
  return with_sign_of(cast(type, sign), magnitude);
}

/// `Op` is `lesser` or `greater`. A NaN gives way to the other operand.
template <opcode Op>
constexpr value extreme_number(scalar type, value a, value b) {
  a = cast(type, a);
  b = cast(type, b);
  a = select(a == a, a, b);
  return extreme(Op, type, a, select(b == b, b, a));
}

constexpr value positive_difference(scalar type, value a, value b) {
  a = cast(type, a);
  b = cast(type, b);
  return select(a <= b, 0, a - b);
}

/// An integer becomes a float of its class and sign, without needing a device that has `double`.
constexpr value classified(value x) { return is_float(x.type) ? x : cast(scalar::f32, x); }

constexpr value is_infinite(scalar /*type*/, value x) { return absolute(classified(x)) == math::infinite; }

constexpr value is_normal(scalar /*type*/, value x) {
  x = absolute(classified(x));
  return (x >= math::least_normal.of(x.type)) & (x < math::infinite);
}

constexpr value class_of(scalar type, value x) {
  const value size = absolute(classified(x));
  const value small = select(size == 0, x.owner->constant(FP_ZERO), FP_SUBNORMAL);
  const value large = select(size == size, x.owner->constant(FP_INFINITE), FP_NAN);
  return select(is_normal(type, x), FP_NORMAL, select(size < 1, small, large));
}

constexpr value has_sign_bit(scalar /*type*/, value x) {
  x = classified(x);
  return reinterpret(signed_type(x.type), x) < 0;
}

/// The type in which <cmath> takes `x`, where that of the result does not say.
constexpr value as_real(value x) { return is_float(x.type) ? x : cast(scalar::f64, x); }

constexpr value frexp_fraction(scalar type, value x) { return math::decompose(cast(type, x)).fraction; }
constexpr value frexp_exponent(scalar type, value x) { return convert(type, math::decompose(as_real(x)).exponent); }

constexpr value integer_exponent(scalar type, value x) {
  x = as_real(x);
  const value unbounded = select(x == x, x.owner->constant(type, highest(type)), FP_ILOGBNAN);
  return select(math::has_exponent(x), frexp_exponent(type, x) - 1, select(x == 0, FP_ILOGB0, unbounded));
}

constexpr value real_exponent(scalar type, value x) {
  x = cast(type, x);
  const value exponent = convert(type, frexp_exponent(scalar::i32, x) - 1);
  return select(math::has_exponent(x), exponent, select(x == 0, -math::infinite, absolute(x)));
}

/// Scaling the fraction, and not `x`, leaves only the last multiply to round.
constexpr value load_exponent(scalar type, value x, value n) {
  constexpr int saturating = 4096;
  const math::decomposition parts = math::decompose(cast(type, x));
  n = lesser(size_of(n.type) < 4 ? cast(scalar::i32, n) : n, saturating);
  if (is_signed(n.type)) n = greater(n, -saturating);
  const int bias = static_cast<int>(math::exponent_bias(type));
  const value total = greater(lesser(parts.exponent + convert(parts.exponent.type, n), 2 * bias), 4 - 2 * bias);
  return math::times_power_of_two(parts.fraction, encoding(total) + 2 * bias);
}

constexpr value fractional_part(scalar type, value x) {
  x = cast(type, x);
  const value size = absolute(x);
  return with_sign_of(x, select(size == math::infinite, 0, size - trunc(size)));
}

constexpr value next_after(scalar type, value from, value to) {
  from = cast(type, from);
  to = cast(type, to);
  const value stepped = select((from < to) ^ (from > 0), encoding(from) - 1, encoding(from) + 1);
  const value next = select(from == 0, with_sign_of(to, constant_like(to, 1)), reinterpret(type, stepped));
  return select((from < to) | (to < from), next, select(from == from, to, from));
}
}  // namespace weft::detail::ir
