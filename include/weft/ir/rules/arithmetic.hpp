// The remaining operators and functions on numbers. Each takes the type of its result first.
#pragma once

#include <weft/ir/rules/conversion.hpp>
#include <weft/ir/rules/words.hpp>

namespace weft::detail::ir {
/// `meant_to_fit` for an operation that can overflow, and otherwise 0.
constexpr bits overflow_mark(opcode op, scalar type) {
  return is_signed(type) && op >= opcode::negate && op <= opcode::multiply ? meant_to_fit : 0;
}

/// The operation itself, on operands converted to the type of the result.
template <opcode Op>
constexpr value of_one(scalar type, value a) {
  return a.owner->emit(Op, type, cast(type, a), {}, {}, overflow_mark(Op, type));
}

template <opcode Op>
constexpr value of_two(scalar type, value a, value b) {
  a = cast(type, a);
  return a.owner->emit(Op, type, a, cast(type, b), {}, overflow_mark(Op, type));
}

constexpr value fused(scalar type, value a, value b, value c) {
  a = cast(type, a);
  b = cast(type, b);
  return fma(a, b, cast(type, c));
}

/// The count is masked to the width of the type.
template <opcode Op>
constexpr value shift(scalar type, value a, value count) {
  a = cast(type, a);
  return binary(Op, a, cast(type, count) & (width_of(type) - 1));
}

constexpr value magnitude(scalar type, value x) {
  x = cast(type, x);
  if (is_float(type)) return absolute(x);
  return is_signed(type) ? greater(x, of_one<opcode::negate>(type, x)) : x;
}

/// Ties go away from zero. Adding the float just below a half cannot carry a smaller fraction over. It is added to
/// the magnitude, so that `fast_math` cannot fuse the sum with a product.
constexpr value round_away(scalar type, value x) {
  x = cast(type, x);
  const bits half = type == scalar::f32 ? to_bits(0.5F) : to_bits(0.5);
  return with_sign_of(x, trunc(absolute(x) + constant_like(x, half - 1)));
}

constexpr value is_nan(scalar /*type*/, value x) { return stored(x) != stored(x); }

constexpr value is_finite(scalar /*type*/, value x) {
  return is_float(x.type) ? absolute(x) < constant_like(x, infinity(x.type)) : stored(x) == stored(x);
}
}  // namespace weft::detail::ir
