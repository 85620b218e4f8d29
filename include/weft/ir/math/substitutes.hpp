// Correctly rounded fma, division and square root, for a device that promises none. They rely on its addition and
// multiplication, and take only a dozen bits at a time from its own division and square root.
#pragma once

#include <weft/ir/math/extended.hpp>

namespace weft::detail::ir::math {
/// Knuth's two-sum.
constexpr extended exact_sum(value a, value b) {
  const value sum = a + b, from_b = sum - a, lost = a - (sum - from_b);
  return {sum, lost + (b - from_b)};
}

/// Dekker's product, of factors that are far from both ends of the range.
constexpr extended exact_product(value a, value b) {
  const auto halves = [](value x) {
    const value spread = x * number{0x1p12 + 1, 0x1p27 + 1}.of(x.type), high = spread - (spread - x);
    return extended{high, x - high};
  };
  const extended x = halves(a), y = halves(b);
  const value product = a * b;
  value lost = x.high * y.high - product;
  lost = lost + x.high * y.low;
  lost = lost + x.low * y.high;
  return {product, lost + x.low * y.low};
}

constexpr value differ_in_sign(value a, value b) {
  const value is_negative = a < 0;
  return is_negative ^ (b < 0);
}

/// The neighbour whose last bit is set, unless the sum is exact. Rounding that to fewer bits is as good as rounding
/// once.
constexpr value rounded_to_odd(extended sum) {
  const value word = encoding(sum.high), lower = word - 1;
  const value odd = select(differ_in_sign(sum.high, sum.low), lower, word) | 1;
  return reinterpret(sum.high.type, select(absolute(sum.low) > 0, odd, word));
}

constexpr value fma_in_double(value a, value b, value c) {
  const value wide = convert(scalar::f64, a), product = wide * convert(scalar::f64, b);
  return convert(scalar::f32, rounded_to_odd(exact_sum(product, convert(scalar::f64, c))));
}

/// Boldo and Melquiond's algorithm, on operands that are scaled so that no error term that matters is lost.
constexpr value fma_in_parts(value a, value b, value c) {
  const double step = number{0x1p32, 0x1p128}.of(a.type), low = number{0x1p-50, 0x1p-800}.of(a.type);
  const value product = a * b, a_size = absolute(a), c_size = absolute(c), is_swapped = a_size < absolute(b);
  const value large = select(is_swapped, b, a), small = select(is_swapped, a, b);
  const value size = greater(absolute(product), c_size), is_tiny = size < low;
  const value is_huge = size > number{0x1p100, 0x1p800}.of(a.type);
  const auto by_size = [&](double huge, double tiny, double other) {
    return select(is_huge, huge, select(is_tiny, tiny, term(other).like(a)));
  };
  const value scale = by_size(1 / step, step * step, 1), unscale = by_size(step, 1 / (step * step), 1);
  const value factor = small * (scale * step);
  const extended exact = exact_product(large * (1 / step), factor);
  const value scaled = c * scale;  // beside a huge product, a tiny addend only breaks a tie, and must not vanish
  const extended first = exact_sum(select(is_huge & (c_size < low), c, scaled), exact.high);
  const extended sum = exact_sum(first.high, rounded_to_odd(exact_sum(first.low, exact.low)));

  // A subnormal result is rounded again, which goes wrong if the first rounding made a tie.
  const value cut = sum.high - sum.high * unscale * scale;
  const value is_tie = is_tiny & (absolute(cut) == number{0x1p-86, 0x1p-819}.of(a.type));
  const value is_inexact = is_tie & (absolute(sum.low) > 0), goes_on = is_inexact & !differ_in_sign(cut, sum.low);
  const value result = select(goes_on, sum.high + cut, sum.high) * unscale;

  const value unfused = product + c, is_product = (c == 0) & has_exponent(small);
  const value is_infinite = c_size == infinite, is_addend = is_infinite & (absolute(large * 0 * small) == 0);
  const value is_ordinary = has_exponent(sum.high), special = select(is_addend, c, unfused);
  return select(is_product, product, select(is_ordinary, result, special));
}

/// A finite number that is not zero, as `digits * 2^(exponent - fraction_width)`. The leading digit is set.
struct unpacked {
  value digits, exponent;
};

constexpr unpacked unpack(const decomposition& x) {
  const bits mask = fraction_mask(x.fraction.type);
  const value digits = convert(scalar::u64, (encoding(x.fraction) & mask) | (mask + 1));
  return {convert(scalar::i64, digits), convert(scalar::i64, x.exponent) - 1};
}

/// How many bits each step of a long division or root adds, and how many a result has after its first.
inline constexpr unsigned digit_width = 14;
constexpr unsigned result_width(scalar type) { return type == scalar::f32 ? 27 : 55; }

/// About `rest * 2^width / divisor`.
constexpr value next_digit(value rest, unsigned width, value divisor) {
  const value scaled = convert(scalar::f32, rest) * power_of_two(static_cast<int>(width));
  return convert(scalar::i64, convert(scalar::i32, nearest(scaled / convert(scalar::f32, divisor))));
}

/// `digits` are less than 1 from the true ones, which are on the side that `rest` is of 0.
constexpr value pack(scalar type, value digits, value rest, value exponent) {
  const value below = digits - 1, truncated = select(rest < 0, below, digits), odd = truncated | 1;
  const value kept = select(rest == 0, truncated, odd), field = exponent + (exponent_bias(type) - 1);
  const value normal_field = lesser(greater(field, 0), 2 * exponent_bias(type));
  const value shift = lesser(greater(-field, 0) + (result_width(type) - fraction_width(type)), 60);
  const value nearly_half = (1 << (shift - 1)) - 1, rounded = (kept + nearly_half + ((kept >> shift) & 1)) >> shift;
  const value word = convert(scalar::u64, rounded + (normal_field << fraction_width(type)));
  return reinterpret(type, convert(unsigned_type(type), lesser(word, infinity(type))));
}

/// A remainder is small, so it is right even though the terms that it comes from wrap.
constexpr value long_division(value x, value y) {
  const decomposition over = decompose(x), under = decompose(y);
  const unpacked a = unpack(over), b = unpack(under);
  const value is_less = a.digits < b.digits, doubled = a.digits << 1;
  value rest = select(is_less, doubled, a.digits) - b.digits, digits = constant_like(rest, 1);
  for (unsigned left = result_width(x.type), width = digit_width - 1; left != 0; left -= width, width = digit_width) {
    const value digit = next_digit(rest, width, b.digits), taken = digit * b.digits;
    rest = (rest << width) - taken;
    digits = (digits << width) + digit;
  }
  const value exponent = a.exponent - b.exponent, lower = exponent - 1;
  const value size = pack(x.type, digits, rest, select(is_less, lower, exponent));
  const value unless_zero = select(absolute(y) == infinite, 0, under.fraction);
  const value special = over.fraction * with_sign_of(y, absolute(select(y == 0, infinite, unless_zero)));
  const value is_ordinary = has_exponent(x), quotient = with_sign_of(special, size);
  return select(is_ordinary & has_exponent(y), quotient, special);
}

constexpr value long_root(value x) {
  constexpr unsigned first_width = result_width(scalar::f32);
  const unpacked a = unpack(decompose(x));
  const value square = a.digits << ((a.exponent & 1) + (2 * first_width - fraction_width(x.type)));
  value digits = convert(scalar::i64, convert(scalar::i32, sqrt(convert(scalar::f32, square))));
  value rest = square - digits * digits;
  for (unsigned left = result_width(x.type) - first_width, width = 0;; left -= width = digit_width) {
    const value digit = next_digit(rest, width, digits << 1), before = digits << width;
    digits = before + digit;
    const value taken = digit * (before + digits);
    rest = (rest << (2 * width)) - taken;
    if (left == 0) break;
  }
  const value root = pack(x.type, digits, rest, a.exponent >> 1), special = select(x < 0, not_a_number(x), x);
  const value is_positive = x > 0;
  return select(is_positive & (x < infinite), root, special);
}

/// `floor`, `ceil`, `trunc` or `nearest`. A device may lose the sign of a zero and round a tie either way, and lavapipe
/// 22.3 leaves a double over 2^24 as it is.
constexpr value signed_rounding(opcode op, value x) {
  if (op != opcode::nearest && x.type == scalar::f32) return with_sign_of(x, absolute(unary(op, x)));
  const double whole = power_of_two(static_cast<int>(fraction_width(x.type)));
  const value size = absolute(x), near = (size + whole) - whole, rounded = select(size < whole, near, size);
  if (op == opcode::nearest) return with_sign_of(x, rounded);
  const value lower = rounded - 1, inner = select(rounded > size, lower, rounded);
  if (op == opcode::trunc) return with_sign_of(x, inner);
  const value outer = inner + 1, is_between = inner < size;
  return with_sign_of(x, select(is_between & (op == opcode::floor ? x < 0 : x > 0), outer, inner));
}

/// The upper half of the product of two u64.
constexpr value high_product(value a, value b) {
  constexpr bits half = 0xffff'ffff;
  const value a_low = a & half, a_high = a >> 32, b_low = b & half, b_high = b >> 32;
  const value carry = (a_low * b_low) >> 32, middle = a_high * b_low + carry;
  const value crossed = a_low * b_high, other = crossed + (middle & half), high = a_high * b_high;
  const value most = high + (middle >> 32);
  return most + (other >> 32);
}
}  // namespace weft::detail::ir::math
