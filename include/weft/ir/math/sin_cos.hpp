// sin(x) = +-sin(r), where r = x - n pi is at most pi / 2. For cos, n is an integer and a half.
#pragma once

#include <weft/ir/math/coefficients.hpp>
#include <weft/ir/math/floats.hpp>

#include <cstdint>

namespace weft::detail::ir::math {
enum class wave : std::uint8_t { sin, cos };

/// Up to here the three `pi_parts` leave r its full precision, and the rounded 1 / pi keeps it within the fit.
inline constexpr number exact_wave_reach{0x1p20, 0x1p40};

/// Up to here n times the first of the `pi_short_parts` is exact without fusing.
inline constexpr number fast_wave_reach{0x1p15, 0x1p26};

/// sin(r), negated if the top bit of `flip` is set; its other bits are clear.
constexpr value reduced_sin(precision mode, value r, value flip) {
  const scalar type = r.type;
  const value square = r * r;
  const value turned = reinterpret(type, encoding(r) ^ flip);
  if (mode == precision::fast)
    return turned * (polynomial(mode, square, fit::sin_short_tail.of(type)) * square) + turned;
  // Adding 0 turns a product of -0 into +0, without which sin(-0) would be +0.
  const value excess = fma(polynomial(mode, square, fit::sin_tail.of(type)), square, 0);
  // Rounding can pass 1 by an ulp, which would surprise whoever takes sqrt(1 - y * y).
  return clamp(fma(turned, excess, turned), -1, 1);
}

constexpr value sin_or_cos(precision mode, wave which, value x) {
  const scalar type = x.type;
  const bool exact = mode == precision::exact;
  const double inverse_pi = fit::inverse_pi.of(type);

  // cos(x) = sin(x + pi / 2). The offset comes out of n and never goes into x, where it would be rounded.
  const value shifted = which == wave::sin ? multiply_add(mode, x, inverse_pi, rounder(type))
                                           : multiply_add(mode, x, inverse_pi, 0.5) + rounder(type);
  const value whole = shifted - rounder(type);
  const value n = which == wave::sin ? whole : whole - 0.5;
  value r = x;
  for (const double part : exact ? fit::pi_parts.of(type) : fit::pi_short_parts.of(type))
    r = multiply_add(mode, n, -part, r);

  const value near = reduced_sin(mode, r, encoding(shifted) << (width_of(type) - 1));
  const value too_far = absolute(x) > (exact ? exact_wave_reach : fast_wave_reach).of(type);
  return x.owner->emit(which == wave::sin ? opcode::sin_far : opcode::cos_far, type, too_far, x, near);
}
}  // namespace weft::detail::ir::math
