// The small functions of shading languages, by the formulas that those give.
#pragma once

#include <weft/ir/math/floats.hpp>
#include <weft/ir/rules/conversion.hpp>

namespace weft::detail::ir {
constexpr value mix(scalar type, value a, value b, value t) {
  t = cast(type, t);
  const value first = cast(type, a) * (1 - t);
  return first + cast(type, b) * t;
}

constexpr value hard_step(scalar type, value edge, value x) {
  edge = cast(type, edge);
  return cast(type, !(cast(type, x) < edge));
}

constexpr value smooth_step(scalar type, value low, value high, value x) {
  low = cast(type, low);
  const value width = cast(type, high) - low;
  const value t = math::clamp((cast(type, x) - low) / width, 0, 1);
  const value square = t * t;
  return square * (3 - 2 * t);
}

constexpr value sign_of(scalar type, value x) {
  x = cast(type, x);
  if (is_float(type)) return select(absolute(x) > 0, with_sign_of(x, 1), x);
  return lesser(is_signed(type) ? greater(x, -1) : x, 1);
}
}  // namespace weft::detail::ir
