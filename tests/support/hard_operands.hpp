// Operands on which a fused multiply-add, a quotient or a root is hard to round.
#pragma once

#include <array>
#include <vector>

#include "values.hpp"

namespace tests {
using operands = std::array<bits, 3>;

/// All triples of the special values, and `count` that are near ties, cancellation, underflow and overflow.
template <std::floating_point T>
std::vector<operands> hard_operands(std::size_t count) {
  using limits = std::numeric_limits<T>;
  constexpr int digits = limits::digits, least = limits::min_exponent - digits, most = limits::max_exponent;
  std::vector<operands> all;
  std::vector<bits> specials;
  for (const T each : {T(0), limits::denorm_min(), limits::min(), T(0.5), T(1.5), limits::max(), limits::infinity(),
                       limits::quiet_NaN()})
    specials.insert(specials.end(), {to_bits(each), to_bits(-each)});
  for (const bits a : specials)
    for (const bits b : specials)
      for (const bits c : specials) all.push_back({a, b, c});

  dice source(1);
  const auto between = [&](int low, int high) { return low + static_cast<int>(source.below(to_bits(high - low + 1))); };
  // Few set bits, or few clear ones, make ties.
  const auto number = [&](int exponent) {
    bits fraction = source.roll();
    if (source.below(4) != 0) fraction = bits{1} << between(0, digits - 1), fraction |= bits{1} << between(0, digits);
    if (source.below(4) == 0) fraction = 0 - fraction;
    const bits leading = bits{1} << (digits - 1);
    const T size = std::ldexp(static_cast<T>(fraction % leading + leading), exponent - digits + 1);
    return source.below(2) == 0 ? size : -size;
  };
  while (count-- > 0) {
    const int results[] = {between(least - 3, least + 3 * digits), between(most - 3, most + 1), between(least, most)};
    const int result = results[source.below(3)], first = between(least, most - 1);
    const bool divides = source.below(4) == 0;
    T a = number(first);
    const T b = number(std::clamp(divides ? first - result : result - first, least, most - 1));
    const T addends[] = {-(a * b), number(result + between(-2 * digits, digits + 2)), number(between(least, most - 1)),
                         number(result + digits)};
    if (source.below(8) == 0) a = from_bits<T>(to_bits(b * b) + source.below(2));
    all.push_back({to_bits(a), to_bits(b), to_bits(addends[source.below(4)])});
  }
  return all;
}
}  // namespace tests
