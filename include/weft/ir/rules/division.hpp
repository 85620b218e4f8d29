// `/` and `%` that never trap: a zero divisor is a fault, and the lowest integer over -1 wraps.
#pragma once

#include <weft/ir/rules/conversion.hpp>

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

constexpr value quotient(scalar type, value a, value b) {
  a = cast(type, a);
  b = cast(type, b);
  if (is_float(type)) return a / b;
  const value valid = b != 0;
  return a.owner->emit(opcode::check, type, integer_quotient(a, select(valid, b, 1)), valid, b, zero_divisor);
}

constexpr value remainder(scalar type, value a, value b) {
  const value whole = quotient(type, a, b);
  return cast(type, a) - whole * cast(type, b);
}
}  // namespace weft::detail::ir
