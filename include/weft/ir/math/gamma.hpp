// tgamma and lgamma, from one logarithm of |gamma(x)| that has extra bits. With a = |x| = k + f for the nearest
// integer k, gamma(a) comes from Stirling's formula if k > 2, and else from gamma(2 + f) and gamma(a + 1) = a gamma(a).
// Below -1/2, |gamma(x)| = 1 / (gamma(a) a s), where s = |sin(pi f)| / pi.
#pragma once

#include <weft/ir/math/extended.hpp>

namespace weft::detail::ir::math {
constexpr extended stirling_log_gamma(value a) {
  const coefficients constant = fit::stirling_parts.of(a.type);
  const extended logarithm = extended_log(a);
  const value inverse = 1 / a;
  const value tail = polynomial(precision::exact, inverse * inverse, fit::stirling_tail.of(a.type));
  const extended rest = fma_with_error(inverse, tail, constant[0]);
  return extended_sum(extended_product(a - 0.5, {logarithm.high - 1, logarithm.low}),
                      {rest.high, rest.low + constant[1]});
}

constexpr extended log_gamma_of_two_plus(value f) {
  const coefficients ratio = fit::log_gamma_ratio.of(f.type);
  return extended_product(f, fma_with_error(f, polynomial(precision::exact, f, ratio.subspan(1)), ratio[0]));
}

/// Not for the negative integers.
constexpr extended extended_log_gamma(value x) {
  const value a = absolute(x);
  const value k = nearest(a);
  const value f = select(k == 0, x, a - k);
  const extended base = choose(k > 2, stirling_log_gamma(a), log_gamma_of_two_plus(f));

  const value distance = absolute(f);
  const value square = f * f;
  const extended s =
      fma_with_error(distance * square, polynomial(precision::exact, square, fit::sin_pi_tail.of(x.type)), distance);
  const value reflected = x < -0.5;
  const extended direct = fma_with_error(a, select(k == 0, x, 0), select(k < 2, a, 1));
  const extended divisor = choose(reflected, extended_product(select(k == 1, 1, a), s), direct);

  const extended logarithm = extended_log(divisor.high);
  return extended_sum(choose(reflected, negated(base), base),
                      negated({logarithm.high, logarithm.low + divisor.low / divisor.high}));
}

constexpr value is_negative_integer(value x) { return (x < 0) & (floor(x) == x); }

/// A larger argument would overflow all the same, and an infinite one would spoil the divisor.
constexpr value finite_above(value x) { return lesser(greatest_finite.of(x.type), x); }

constexpr value lgamma(value x) {
  const extended result = extended_log_gamma(finite_above(x));
  return select(is_negative_integer(x) | (result.high == infinite), infinite, result.high + result.low);
}

constexpr value tgamma(value x) {
  const value magnitude = extended_exp(extended_log_gamma(finite_above(x)));
  const value half = floor(x) * 0.5;
  const value with_sign = select((x < 0) & (floor(half) == half), magnitude, with_sign_of(x, magnitude));
  return select(is_negative_integer(x), not_a_number(x), with_sign);
}
}  // namespace weft::detail::ir::math
