// `weft::cast` between any two types, from primitives.
#pragma once

#include <weft/ir/primitives.hpp>

namespace weft::detail::ir {
/// The same number in the type that it was widened from, if it was. Narrow values fill more lanes of a vector.
constexpr value narrowest(value number) {
  if (definition(number).op != opcode::convert) return number;
  const value source = number.owner->operand(number, 0);
  const bool widened = is_float(source.type) == is_float(number.type) && holds(number.type, source.type);
  return widened ? narrowest(source) : number;
}

/// Truncates and saturates; NaN gives 0.
constexpr value float_to_integer(scalar to, value x) {
  // Both limits are powers of two or 0, so a float holds them exactly.
  const double above = 2.0 * static_cast<double>((highest(to) >> 1) + 1);
  const value fitting = greater(select(x < above, x, 0), is_signed(to) ? -above : 0.0);
  return select(x >= above, x.owner->constant(to, highest(to)), convert(to, fitting));
}

constexpr value cast(scalar to, value from) {
  if (from.type == to) return from;
  if (from.type == scalar::boolean) return select(from, 1, from.owner->constant(to, 0));
  from = narrowest(from);
  if (to == scalar::boolean) return from != 0;
  return is_float(from.type) && !is_float(to) ? float_to_integer(to, from) : convert(to, from);
}

/// `number` as it stands in memory or among arguments.
constexpr value stored(value number) { return cast(stored_type(number.type), number); }

constexpr value bit_cast(scalar to, value from) { return reinterpret(to, stored(from)); }

/// Any number as 64 bits, and back.
constexpr value to_word(value number) {
  return convert(scalar::u64, is_float(number.type) ? encoding(number) : number);
}
constexpr value from_word(scalar type, value word) { return reinterpret(type, convert(unsigned_type(type), word)); }
}  // namespace weft::detail::ir
