// fmod and remainder, which are exact. One fma takes away any multiple that a float can count.
#pragma once

#include <weft/ir/math/floats.hpp>

namespace weft::detail::ir::math {
constexpr value fmod(value x, value y) {
  const value b = absolute(y);
  const value too_far = absolute(x) > b * power_of_two(static_cast<int>(fraction_width(x.type)));
  const value a = x.owner->emit(opcode::fmod_far, x.type, too_far, b, absolute(x));
  const value rest = select(a < b, a, fma(-trunc(a / b), b, a));
  return with_sign_of(x, select(rest < 0, rest + b, rest));  // the quotient may have rounded up to an integer
}

/// The remainder by twice the divisor still has the parity of the quotient, which settles a tie.
constexpr value remainder(value x, value y) {
  const value b = absolute(y);
  const value rest = binary(opcode::fmod, absolute(x), b + b);
  const value less = rest - b;
  const value result = select(rest + rest > b, select(less + less >= b, less - b, less), rest);
  return reinterpret(x.type, encoding(result) ^ (encoding(x) & sign_bit(x.type)));
}

/// Takes the nearest multiple of `m` from `x`.
constexpr value centred(value x, value m) { return fma(-nearest(x / m), m, x); }

/// An integer below `m` in magnitude that is congruent to `x y`, for centred integers. No step rounds.
constexpr value modular_product(value x, value y, value m) {
  const value high = x * y;
  return centred(high, m) + fma(x, y, -high);
}

/// A number below `b` in magnitude that differs from the greater `a` by a multiple of `b`. As integers times powers of
/// two, a = n 2^(e + d) and b = m 2^e. So it is 2^e times n 2^d modulo m, and squaring gives 2^d a bit of d at a time.
constexpr value far_fmod(value b, value a) {
  const scalar type = a.type;
  const unsigned digits = fraction_width(type) + 1;
  const unsigned squarings = type == scalar::f32 ? 4 : 6;  // the higher bits of any d give a power below m / 2
  const decomposition dividend = decompose(a);
  const decomposition divisor = decompose(b);
  const value n = dividend.fraction * power_of_two(static_cast<int>(digits));
  const value m = divisor.fraction * power_of_two(static_cast<int>(digits));
  const value d = encoding(dividend.exponent - divisor.exponent);

  value power = from_exponent(type, (d >> squarings) + exponent_bias(type));
  for (unsigned bit = 1U << (squarings - 1); bit > 0; bit /= 2) {
    const value square = modular_product(power, power, m);
    power = centred(select((d & bit) == 0, square, square + square), m);
  }
  return times_power_of_two(modular_product(centred(n, m), power, m),
                            encoding(divisor.exponent) + (2 * exponent_bias(type) - digits));
}
}  // namespace weft::detail::ir::math
