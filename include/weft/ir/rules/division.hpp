// `/` and `%` that never trap: a zero divisor is a fault, and the lowest integer over -1 wraps.
#pragma once

#include <weft/ir/rules/arithmetic.hpp>

#include <bit>

namespace weft::detail::ir {
/// Whether `divisor` stays the same, and its reciprocal can be had without a 128-bit division at run time.
constexpr bool has_reciprocal(value divisor) {
  return size_of(divisor.type) == 4 ? is_uniform(divisor) : is_constant(divisor);
}

/// Unsigned division by multiplication, after Granlund and Montgomery. All but the last lines is done once.
constexpr value divide_by_reciprocal(value a, value divisor) {
  value ceiling_log;
  value multiplier;
  if (is_constant(divisor)) {
    const bits d = definition(divisor).immediate;
    if (std::has_single_bit(d)) return a >> std::countr_zero(d);
    const auto log = static_cast<bits>(std::bit_width(d));
    ceiling_log = constant_like(a, log);
    multiplier = constant_like(a, static_cast<bits>((((uint128{1} << log) - d) << width_of(a.type)) / d) + 1);
  } else {
    value ones = divisor - 1;
    for (int shift = 1; shift < 32; shift *= 2) ones = ones | ones >> shift;
    ceiling_log = unary(opcode::popcount, ones);
    const value excess = convert(scalar::u64, ones + 1 - divisor);
    multiplier = convert(scalar::u32, (excess << 32) / convert(scalar::u64, divisor)) + 1;
  }
  const value first_shift = lesser(ceiling_log, 1);
  const value high = multiply_high(a, multiplier);
  return (high + ((a - high) >> first_shift)) >> (ceiling_log - first_shift);
}

/// The quotient by a divisor that is not 0.
constexpr value integer_quotient(value a, value b) {
  if (!is_signed(a.type)) return has_reciprocal(b) ? divide_by_reciprocal(a, b) : a / b;
  if (!has_reciprocal(b)) return select(b == -1, -a, a / select(b == -1, 1, b));
  const value sign = (a ^ b) >> (width_of(a.type) - 1);
  const value magnitude = divide_by_reciprocal(encoding(greater(a, -a)), encoding(greater(b, -b)));
  return (convert(a.type, magnitude) ^ sign) - sign;
}

/// `result`, which faults if `divisor` is 0.
constexpr value unless_zero(value divisor, value result) {
  return result.owner->emit(opcode::check, result.type, result, divisor != 0, divisor, zero_divisor);
}

constexpr value quotient(scalar type, value a, value b) {
  a = cast(type, a);
  b = cast(type, b);
  if (is_float(type)) return a / b;
  // A constant divisor leaves no check by which to know the division that overflows.
  if (is_signed(type) && is_constant(b) && definition(b).immediate == ~bits{0}) return of_one<opcode::negate>(type, a);
  return unless_zero(b, integer_quotient(a, select(b != 0, b, 1)));
}

constexpr value remainder(scalar type, value a, value b) {
  a = cast(type, a);
  b = cast(type, b);
  return unless_zero(b, a - integer_quotient(a, select(b != 0, b, 1)) * b);
}
}  // namespace weft::detail::ir
