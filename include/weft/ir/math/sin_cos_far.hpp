// sin and cos of large arguments, by Payne and Hanek's reduction. With x = m 2^e for an integer m, the digits of 1 / pi
// before the e-th add only even numbers to x / pi, and those long after it add too little to matter. So m times a
// window of three words gives x / pi modulo 2. A word is an unsigned integer as wide as the float.
#pragma once

#include <weft/ir/math/sin_cos.hpp>

#include <bit>

namespace weft::detail::ir::math {
/// An integer of two words.
struct double_word {
  value high, low;
};

/// The words of 1 / pi, from the one before the point, which is 0.
constexpr bits inverse_pi_word(scalar word, unsigned index) {
  if (index-- == 0) return 0;
  if (word == scalar::u64) return fit::inverse_pi_digits[index];
  return wrap(word, fit::inverse_pi_digits[index / 2] >> (index % 2 == 0 ? 32 : 0));
}

struct window {
  value words[3];
};

/// The digits from `position` on, which is at most `furthest` in the lanes that matter. Tables have no memory to index,
/// so the words slide into place by each bit of the distance in turn.
constexpr window inverse_pi_window(value position, unsigned furthest) {
  constexpr unsigned needed = 4;
  const unsigned width = width_of(position.type);
  const unsigned count = furthest / width + needed;
  value words[std::size(fit::inverse_pi_digits) + 1];
  for (unsigned i = 0; i < count; ++i) words[i] = constant_like(position, inverse_pi_word(position.type, i));

  for (unsigned step = std::bit_floor(furthest / width); step > 0; step /= 2) {
    const value stays = (position & (step * width)) == 0;
    for (unsigned i = 0; i < needed + step - 1 && i + step < count; ++i)
      words[i] = select(stays, words[i], words[i + step]);
  }

  const value left = position & (width - 1);
  const value right = left ^ (width - 1);  // one short, since a shift by the whole width is undefined
  window digits;
  for (unsigned i = 0; i < 3; ++i) digits.words[i] = (words[i] << left) | (words[i + 1] >> 1 >> right);
  return digits;
}

/// The upper two of the three words of `factor` times `wide`.
constexpr double_word upper_product(const term& factor, double_word wide) {
  const value middle = factor * wide.high;
  const value low = middle + multiply_high(factor, wide.low);
  const value high = multiply_high(factor, wide.high);
  return {select(low < middle, high + 1, high), low};
}

/// |x| / pi modulo 2, with the point after the top bit.
constexpr double_word half_turns(value x) {
  const scalar type = x.type;
  const value magnitude = encoding(absolute(x));
  const value m = (magnitude & fraction_mask(type)) | (fraction_mask(type) + 1);
  const unsigned offset = exponent_bias(type) + fraction_width(type) - (width_of(type) - 1);
  const window digits =
      inverse_pi_window((magnitude >> fraction_width(type)) - offset, 2 * exponent_bias(type) - offset);
  const double_word product = upper_product(m, {digits.words[1], digits.words[2]});
  return {m * digits.words[0] + product.high, product.low};
}

/// pi times a `distance` of at most 1/2, in the form that `half_turns` gives. NaN unless `x` is finite.
constexpr value to_radians(precision mode, value x, double_word distance) {
  const scalar type = x.type;
  const unsigned width = width_of(type);
  const double_word angle = upper_product(fit::pi_digits >> (64 - width), distance);
  const double unit = power_of_two(3 - static_cast<int>(width));
  const value low = convert(type, angle.low) * (unit * power_of_two(-static_cast<int>(width)));
  return select(absolute(x) < infinite, multiply_add(mode, convert(type, angle.high), unit, low), not_a_number(x));
}

/// Right for any |x| from `fast_wave_reach` up, and harmless below it.
constexpr value far_sin_or_cos(precision mode, wave which, value x) {
  const scalar type = x.type;
  const unsigned width = width_of(type);
  const bits one = sign_bit(type);
  const double_word turns = half_turns(x);
  const value high = which == wave::sin ? turns.high : turns.high + one / 2;

  // Over each half turn the sine is symmetric, so only the distance to the nearer end counts.
  const value mirror = 0 - (high << 1 >> (width - 1));
  const value r = to_radians(mode, x, {(high ^ mirror) & (one / 2 - 1), turns.low ^ mirror});
  return reduced_sin(mode, r, (which == wave::sin ? high ^ encoding(x) : high) & one);
}
}  // namespace weft::detail::ir::math
