// Comparisons between any two types. C++ would widen both sides first; these give the same answer in the narrowest
// type that can, and compare signed with unsigned by value.
#pragma once

#include <weft/ir/rules/conversion.hpp>

namespace weft::detail::ir {
/// Whether `uniform` is the same on every row, and of a type that is too wide for `varying`'s.
constexpr bool is_wide_bound(value uniform, value varying) {
  return is_uniform(uniform) && !is_uniform(varying) && !holds(varying.type, uniform.type);
}

/// `op` is `less` or `equal`.
constexpr value compare_integers(opcode op, value a, value b) {
  if (const bool bound_is_b = is_wide_bound(b, a); bound_is_b || is_wide_bound(a, b)) {
    const value x = bound_is_b ? a : b;
    const value bound = bound_is_b ? b : a;
    const value least = constant_like(x, lowest(x.type));
    const value most = constant_like(x, highest(x.type));
    const value below = compare_integers(opcode::less, bound, least);
    const value above = compare_integers(opcode::less, most, bound);
    const value clamped = select(below, least, select(above, most, convert(x.type, bound)));
    if (op == opcode::equal) return (x == clamped) & !(below | above);
    return bound_is_b ? (x < clamped) | above : (clamped < x) | below;
  }
  if (holds(a.type, b.type)) return binary(op, a, convert(a.type, b));
  if (holds(b.type, a.type)) return binary(op, convert(b.type, a), b);

  const scalar common = is_signed(a.type) ? b.type : a.type;
  const value negative = (is_signed(a.type) ? a : b) < 0;
  const value as_unsigned = binary(op, convert(common, a), convert(common, b));
  return op == opcode::less && is_signed(a.type) ? as_unsigned | negative : as_unsigned & !negative;
}

constexpr value compare_floats(opcode op, value a, value b) {
  const scalar common = a.type == scalar::f64 || b.type == scalar::f64 ? scalar::f64 : scalar::f32;
  a = narrowest(cast(common, a));
  b = narrowest(cast(common, b));
  if (a.type == b.type) return binary(op, a, b);
  const bool bound_is_b = is_wide_bound(b, a);
  if (!bound_is_b && !is_wide_bound(a, b)) return binary(op, convert(common, a), convert(common, b));

  // A float against a double such as 0.1. Round the bound: only a float equal to that needs the exact comparison.
  const value x = convert(scalar::f32, a);
  const value y = convert(scalar::f32, b);
  const value on_tie = bound_is_b ? binary(op, convert(common, y), b) : binary(op, a, convert(common, x));
  return op == opcode::equal ? (x == y) & on_tie : select(on_tie, x <= y, x < y);
}

/// `op` is `equal`, `less` or `less_equal`.
constexpr value compare(opcode op, value a, value b) {
  if (is_float(a.type) || is_float(b.type)) return compare_floats(op, a, b);
  a = narrowest(stored(a));
  b = narrowest(stored(b));
  return op == opcode::less_equal ? !compare_integers(opcode::less, b, a) : compare_integers(op, a, b);
}
}  // namespace weft::detail::ir
