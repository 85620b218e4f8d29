// exp(x) = 2^n exp(r), where r = x - n log(2) is small.
#pragma once

#include <weft/ir/math/coefficients.hpp>
#include <weft/ir/math/floats.hpp>

namespace weft::detail::ir::math {
/// Beyond this, either way, exp has overflowed or rounded to 0.
inline constexpr number exp_reach{110, 750};

/// Here exp has overflowed, and 2^(n - 1) has not.
inline constexpr number exp_overflows{89, 710};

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
  const scalar type = unbounded.type;
  const coefficients ln2 = fit::ln2_parts.of(type);
  const double shift = rounder(type, exponent_bias(type) - 1);

  const value x = clamp(unbounded, vanishes.of(type), exp_overflows.of(type));
  const value shifted = x * fit::inverse_ln2.of(type) + shift;
  const value n = shifted - shift;
  const value r = n * -ln2[1] + (n * -ln2[0] + x);
  return polynomial(precision::fast, r, fit::exp_twice.of(type)) * from_exponent(type, encoding(shifted));
}

constexpr value exp(precision mode, value x) { return mode == precision::exact ? exact_exp(x) : fast_exp(x); }

/// x = n log(2) + high + low, where only `low` is rounded. The low bits of `field` are n plus an offset.
struct exp_reduction {
  value n, field, high, low;
};

constexpr exp_reduction reduce_by_ln2(value x, unsigned offset) {
  const coefficients ln2 = fit::ln2_parts.of(x.type);
  const value shifted = fma(x, fit::inverse_ln2.of(x.type), rounder(x.type, offset));
  const value n = shifted - rounder(x.type, offset);
  return {n, encoding(shifted), fma(n, -ln2[0], x), n * -ln2[1]};
}

/// exp(high + low) - 1, where that sum is at most log(2) / 2.
constexpr value small_expm1(value high, value low) {
  const value r = high + low;
  return high + fma(r * r, polynomial(precision::exact, r, fit::exp_tail.of(r.type)), low);
}

constexpr value exp2(value unbounded) {
  constexpr number reach{160, 1080};
  const scalar type = unbounded.type;
  const double shift = rounder(type, 2 * exponent_bias(type));
  const value x = clamp(unbounded, -reach.of(type), reach.of(type));
  const value shifted = x + shift;
  const value r = (x - (shifted - shift)) * fit::ln2.of(type);
  const value excess = fma(r * r, polynomial(precision::exact, r, fit::exp_tail.of(type)), r);
  return times_power_of_two(1 + excess, encoding(shifted));
}

/// 2^n expm1(r) + (2^n - 1), computed at half its size because 2^n can overflow when the result does not.
constexpr value expm1(value x) {
  constexpr double saturated = -40;
  const scalar type = x.type;
  const exp_reduction reduced = reduce_by_ln2(clamp(x, saturated, exp_overflows.of(type)), exponent_bias(type) - 1);
  const value small = small_expm1(reduced.high, reduced.low);
  const value half = from_exponent(type, reduced.field);
  return with_sign_of(x, absolute(select(reduced.n == 0, small, 2 * fma(half, small, half - 0.5))));
}
}  // namespace weft::detail::ir::math
