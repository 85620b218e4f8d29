// sinh and cosh, by their addition formulas on |x| = n log(2) + r, and the inverse functions, by log1p.
#pragma once

#include <weft/ir/math/exp.hpp>
#include <weft/ir/math/sin_cos.hpp>

namespace weft::detail::ir::math {
/// The work is at half its size, because the functions of n log(2) can overflow when the result does not.
constexpr value sinh_or_cosh(wave which, value x) {
  constexpr number overflows{89.5, 710.5};
  constexpr double negligible = 60;  // 2^-n beside 2^n
  const scalar type = x.type;
  const unsigned offset = exponent_bias(type) - 2;
  const exp_reduction reduced = reduce_by_ln2(lesser(overflows.of(type), absolute(x)), offset);
  const value rising = from_exponent(type, reduced.field);
  const value falling = from_exponent(type, encoding(rounder(type, offset) - lesser(negligible, reduced.n)));
  const value own = which == wave::sin ? rising - falling : rising + falling;
  const value other = which == wave::sin ? rising + falling : rising - falling;

  // cosh(r) - 1 and sinh(r) are the even and the odd terms of expm1(r).
  const coefficients tail = fit::exp_tail.of(type);
  const value r = reduced.high + reduced.low;
  const value square = r * r;
  const value even = square * horner(precision::exact, square, tail, 2);
  const value odd = reduced.high + fma(r * square, horner(precision::exact, square, tail.subspan(1), 2), reduced.low);
  const value result = 2 * (own + fma(other, odd, own * even));
  return which == wave::sin ? with_sign_of(x, select(reduced.n == 0, odd, result)) : result;
}

/// log1p(`excess`), or log(2 x) where `x` is so large that the two agree and its square may overflow.
constexpr value area(value x, value excess) {
  const value large = x > 0x1p60;
  const value logarithm = unary(opcode::log1p, select(large, x, excess));
  return select(large, logarithm + fit::ln2.of(x.type), logarithm);
}

constexpr value asinh(value x) {
  const value a = absolute(x);
  return with_sign_of(x, area(a, fma(a, a / (1 + sqrt(fma(a, a, 1))), a)));
}

constexpr value acosh(value x) {
  const value t = x - 1;
  return select(x < 1, not_a_number(x), area(x, t + sqrt(fma(t, t, t + t))));
}

constexpr value atanh(value x) {
  const value a = absolute(x);
  const value magnitude = 0.5 * unary(opcode::log1p, fma(a + a, a / (1 - a), a + a));
  return select(a > 1, not_a_number(x), with_sign_of(x, magnitude));
}
}  // namespace weft::detail::ir::math
