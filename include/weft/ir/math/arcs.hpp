// asin, acos, atan and atan2: some quarter turns, and an angle that a polynomial gives.
#pragma once

#include <weft/ir/math/coefficients.hpp>
#include <weft/ir/math/floats.hpp>

namespace weft::detail::ir::math {
/// `count` pi / 2 + `angle`.
constexpr value plus_quarter_turns(value count, value angle) {
  const coefficients pi = fit::pi_parts.of(angle.type);
  return fma(count, pi[1] / 2, fma(count, pi[0] / 2, angle));
}

/// `number` where `condition` holds, and otherwise 0, in the type of `model`.
constexpr value only_if(value condition, double number, value model) {
  return select(condition, term(number).like(model), 0);
}

/// asin|x| for an |x| up to 1/2. Past that, acos|x|, which is 2 asin(sqrt((1 - |x|) / 2)).
constexpr value small_arc(value x, value past_half) {
  const value square = select(past_half, fma(absolute(x), -0.5, 0.5), x * x);
  const value s = select(past_half, 2 * sqrt(square), absolute(x));
  return fma(s * square, polynomial(precision::exact, square, fit::asin_tail.of(x.type)), s);
}

constexpr value asin(value x) {
  const value past_half = absolute(x) > 0.5;
  const value arc = small_arc(x, past_half);
  return with_sign_of(x, select(past_half, plus_quarter_turns(term(1).like(x), -arc), arc));
}

constexpr value acos(value x) {
  const value past_half = absolute(x) > 0.5;
  const value arc = with_sign_of(x, small_arc(x, past_half));
  return plus_quarter_turns(select(past_half, only_if(x < 0, 2, x), 1), select(past_half, arc, -arc));
}

/// For a `slope` from 0 to 1.
constexpr value small_atan(value slope) {
  const value square = slope * slope;
  return fma(slope * square, polynomial(precision::exact, square, fit::atan_tail.of(slope.type)), slope);
}

constexpr value atan(value x) {
  const value steep = absolute(x) > 1;
  const value arc = small_atan(select(steep, 1 / absolute(x), absolute(x)));
  return with_sign_of(x, select(steep, plus_quarter_turns(term(1).like(x), -arc), arc));
}

constexpr value atan2(value y, value x) {
  const value rise = absolute(y);
  const value run = absolute(x);
  const value steep = rise > run;
  const value slope = select(steep, run, rise) / select(steep, rise, run);
  // Two zeros, or two infinities, have no quotient.
  const value arc = small_atan(select(rise == run, only_if(rise > 0, 1, x), slope));
  const value backward = reinterpret(signed_type(x.type), x) < 0;
  const value count = select(steep, 1, only_if(backward, 2, x));
  return with_sign_of(y, plus_quarter_turns(count, select(steep ^ backward, -arc, arc)));
}
}  // namespace weft::detail::ir::math
