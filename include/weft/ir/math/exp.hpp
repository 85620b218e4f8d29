// exp(x) = 2^n exp(r), where r = x - n log(2) is small.
#pragma once

#include <weft/ir/math/coefficients.hpp>
#include <weft/ir/math/floats.hpp>

namespace weft::detail::ir::math {
/// Beyond this, either way, exp has overflowed or rounded to 0.
inline constexpr number exp_reach{110, 750};

/// The square of exp(x / 2), whose power of two is always a normal float. That one multiply then overflows, or rounds
/// to a subnormal, where scaling in two steps would take four more instructions.
constexpr value exact_exp(value unbounded) {
  const scalar type = unbounded.type;
  const coefficients ln2 = fit::ln2_parts.of(type);
  const double shift = rounder(type, exponent_bias(type));

  const value x = clamp(unbounded, -exp_reach.of(type), exp_reach.of(type));
  const value shifted = fma(x, fit::inverse_ln2.of(type) / 2, shift);
  const value n = shifted - shift;
  const value r = fma(n, -2 * ln2[1], fma(n, -2 * ln2[0], x));
  const value root = polynomial(precision::exact, r, fit::exp_root.of(type)) * from_exponent(type, encoding(shifted));
  return root * root;
}

/// 2^(n - 1) times 2 exp(r), since 2^n itself can overflow when the result does not. At the lower bound the exponent
/// field is 0, so results below sqrt(2) times the least normal float are 0.
constexpr value fast_exp(value unbounded) {
  constexpr number vanishes{-87.25, -708.25};
  constexpr number overflows{89, 710};
  const scalar type = unbounded.type;
  const coefficients ln2 = fit::ln2_parts.of(type);
  const double shift = rounder(type, exponent_bias(type) - 1);

  const value x = clamp(unbounded, vanishes.of(type), overflows.of(type));
  const value shifted = x * fit::inverse_ln2.of(type) + shift;
  const value n = shifted - shift;
  const value r = n * -ln2[1] + (n * -ln2[0] + x);
  return polynomial(precision::fast, r, fit::exp_twice.of(type)) * from_exponent(type, encoding(shifted));
}

constexpr value exp(precision mode, value x) { return mode == precision::exact ? exact_exp(x) : fast_exp(x); }
}  // namespace weft::detail::ir::math
