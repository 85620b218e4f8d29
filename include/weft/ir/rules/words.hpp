// Functions on the bits of an integer, in its own width.
#pragma once

#include <weft/ir/rules/conversion.hpp>

namespace weft::detail::ir {
/// The bits of `x`, with zeros above them, in a type that the primitives compute in.
constexpr value as_word(value x) {
  return convert(size_of(x.type) == 8 ? scalar::u64 : scalar::u32, encoding(stored(x)));
}

constexpr value count_ones(scalar type, value x) { return convert(type, unary(opcode::popcount, as_word(x))); }

constexpr value count_leading_zeros(scalar type, value x) {
  value filled = as_word(x);
  for (unsigned shift = 1; shift < width_of(x.type); shift *= 2) filled = filled | filled >> shift;
  return width_of(x.type) - count_ones(type, filled);
}

constexpr value count_trailing_zeros(scalar type, value x) {
  const value word = as_word(x);
  return count_ones(type, ~word & (word - 1) & highest(unsigned_type(x.type)));
}

template <bool Left>
constexpr value rotate(scalar type, value x, value count) {
  const value word = as_word(x);
  count = cast(word.type, count);
  const value forward = count & (width_of(type) - 1);
  const value back = (0 - count) & (width_of(type) - 1);
  const value upper = word << (Left ? forward : back);
  return convert(type, upper | word >> (Left ? back : forward));
}

constexpr value upper_half_of_product(scalar type, value a, value b) {
  const unsigned width = width_of(type);
  const scalar computed = width < 32 ? integer_type(4, is_signed(type)) : type;
  a = cast(computed, a);
  b = cast(computed, b);
  if (width < 32) return convert(type, a * b >> width);
  const value high = convert(type, multiply_high(encoding(a), encoding(b)));
  // Read as unsigned, a negative factor is 2^width too large.
  return is_signed(type) ? high - (a >> (width - 1) & b) - (b >> (width - 1) & a) : high;
}
}  // namespace weft::detail::ir
