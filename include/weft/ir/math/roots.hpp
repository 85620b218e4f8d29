// cbrt and hypot. Each takes out a power of two, so that nothing overflows or underflows on the way.
#pragma once

#include <weft/ir/math/log.hpp>

namespace weft::detail::ir::math {
/// With |x| = 2^(3 n + j) m, a polynomial gives the root of 2^j m to 16 bits, and each step of Newton's doubles them.
constexpr value cbrt(value x) {
  const scalar type = x.type;
  const factors parts = factorize_any(absolute(x));
  const double shift = rounder(type, exponent_bias(type));
  const value shifted = fma(parts.exponent, 1.0 / 3, shift);
  const value j = fma(shifted - shift, -3, parts.exponent);
  const auto to_the_j = [j](double base) { return select(j < 0, 1 / base, fma(j, base - 1, 1)); };

  const value cube = parts.mantissa * to_the_j(2);
  value root = horner(precision::exact, parts.mantissa, fit::cube_root) * to_the_j(fit::cube_root_two.f32);
  for (int steps = type == scalar::f32 ? 1 : 2; steps > 0; --steps) {
    const value square = root * root;
    root = root - fma(square, root, -cube) / (3 * square);
  }
  return select(has_exponent(x), with_sign_of(x, root * from_exponent(type, encoding(shifted))), x);
}

constexpr value hypot(value x, value y) {
  const scalar type = x.type;
  const value a = absolute(x);
  const value b = absolute(y);
  // If either is NaN these are `b` and `a`, so it reaches the result.
  const value longer = greater(a, b);
  const value shorter = lesser(b, a);
  const double least = least_normal.of(type);
  const value unit = clamp(reinterpret(type, encoding(longer) & infinity(type)), least, 1 / least);
  const value inverse = reinterpret(type, 2 * encoded(type, 1) - encoding(unit));
  const value p = longer * inverse;
  const value q = shorter * inverse;
  return select((a == infinite) | (b == infinite), infinite, sqrt(fma(p, p, q * q)) * unit);
}
}  // namespace weft::detail::ir::math
