// What each primitive operation means for one value. Every back end must give these bits.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/platform.hpp>
#include <weft/core/scalar.hpp>

#include <bit>
#include <cmath>

namespace weft::detail::inline WEFT_BUILD {
template <std::floating_point T>
constexpr bits float_meaning(opcode op, scalar to, T a, T b, T c) {
  switch (op) {
    case opcode::convert:
      if (to == scalar::f32) return to_bits(static_cast<float>(a));
      if (to == scalar::f64) return to_bits(static_cast<double>(a));
      return to == scalar::u64 ? static_cast<bits>(a) : to_bits(static_cast<std::int64_t>(a));
    case opcode::negate: return to_bits(a) ^ sign_bit(to);
    case opcode::absolute: return to_bits(a) & ~sign_bit(to);
    case opcode::add: return to_bits(a + b);
    case opcode::subtract: return to_bits(a - b);
    case opcode::multiply: return to_bits(a * b);
    case opcode::divide: return to_bits(a / b);
    case opcode::equal: return to_bits(a == b);
    case opcode::less: return to_bits(a < b);
    case opcode::less_equal: return to_bits(a <= b);
    case opcode::lesser: return to_bits(a < b ? a : b);
    case opcode::greater: return to_bits(a > b ? a : b);
    case opcode::floor: return to_bits(std::floor(a));
    case opcode::ceil: return to_bits(std::ceil(a));
    case opcode::trunc: return to_bits(std::trunc(a));
    case opcode::nearest: return to_bits(std::nearbyint(a));
    case opcode::sqrt: return to_bits(std::sqrt(a));
    case opcode::fma: return to_bits(std::fma(a, b, c));
    default: internal_error("not an operation on floats");
  }
}

/// The result before it is wrapped to its type.
constexpr bits integer_meaning(opcode op, scalar to, scalar from, bits a, bits b) {
  const bool with_sign = is_signed(from);
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  const bool below = with_sign ? signed_a < signed_b : a < b;
  switch (op) {
    case opcode::convert:
      if (to == scalar::f32) return to_bits(with_sign ? static_cast<float>(signed_a) : static_cast<float>(a));
      if (to == scalar::f64) return to_bits(with_sign ? static_cast<double>(signed_a) : static_cast<double>(a));
      return a;
    case opcode::negate: return 0 - a;
    case opcode::add: return a + b;
    case opcode::subtract: return a - b;
    case opcode::multiply: return a * b;
    case opcode::multiply_high: return static_cast<bits>(uint128{a} * b >> width_of(from));
    case opcode::divide: return with_sign ? to_bits(signed_a / signed_b) : a / b;
    case opcode::shift_left: return a << b;
    case opcode::shift_right: return with_sign ? to_bits(signed_a >> b) : a >> b;
    case opcode::popcount: return to_bits(std::popcount(a));
    case opcode::bit_and: return a & b;
    case opcode::bit_or: return a | b;
    case opcode::bit_xor: return a ^ b;
    case opcode::bit_not: return ~a;
    case opcode::equal: return to_bits(a == b);
    case opcode::less: return to_bits(below);
    case opcode::lesser: return below ? a : b;
    case opcode::greater: return below ? b : a;
    default: internal_error("not an operation on integers");
  }
}

/// Applies a primitive whose result has type `to` and whose first operand has type `from`.
constexpr bits meaning(opcode op, scalar to, scalar from, bits a, bits b, bits c) {
  if (op == opcode::select) return a != 0 ? b : c;
  if (op == opcode::reinterpret || op == opcode::precise) return wrap(to, a);
  if (from == scalar::f32) return float_meaning(op, to, from_bits<float>(a), from_bits<float>(b), from_bits<float>(c));
  if (from == scalar::f64)
    return float_meaning(op, to, from_bits<double>(a), from_bits<double>(b), from_bits<double>(c));
  return wrap(to, integer_meaning(op, to, from, a, b));
}
}  // namespace weft::detail::inline WEFT_BUILD
