// Polynomials on recorded values, and the numbers that differ between the two float types.
#pragma once

#include <weft/ir/primitives.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::detail::ir {
/// Which math functions run, and whether a multiply and an add may fuse.
enum class precision : std::uint8_t { exact, fast };
}  // namespace weft::detail::ir

namespace weft::detail::ir::math {
/// A number for each float type.
struct number {
  double f32, f64;

  [[nodiscard]] constexpr double of(scalar type) const { return type == scalar::f32 ? f32 : f64; }
};

using coefficients = std::span<const double>;

/// A list of numbers for each float type.
template <std::size_t Narrow, std::size_t Wide>
struct series {
  double f32[Narrow], f64[Wide];

  [[nodiscard]] constexpr coefficients of(scalar type) const {
    return type == scalar::f32 ? coefficients(f32) : coefficients(f64);
  }
};

/// `a * b + c`. Fast code leaves fusing to the back end, since `fma` is slow where the processor lacks it.
constexpr value multiply_add(precision mode, const term& a, const term& b, const term& c) {
  return mode == precision::exact ? fma(a, b, c) : a * b + c;
}

/// Horner's rule on every `stride`th coefficient, from the first. There are at least two.
constexpr value horner(precision mode, value x, coefficients terms, std::size_t stride = 1) {
  std::size_t k = (terms.size() - 1) / stride * stride;
  value sum = term(terms[k]).like(x);
  for (; k > 0; k -= stride) sum = multiply_add(mode, sum, x, terms[k - stride]);
  return sum;
}

/// A long polynomial takes its even and its odd terms side by side: one more multiply for about half the latency. Its
/// first two terms still come last and in turn, because their roundings decide the error.
constexpr value polynomial(precision mode, value x, coefficients terms) {
  constexpr std::size_t shortest_split = 10;  // saves three steps; no f32 polynomial is this long
  if (terms.size() < shortest_split) return horner(mode, x, terms);
  const value square = x * x;
  const value even = horner(mode, square, terms.subspan(2), 2);
  const value odd = horner(mode, square, terms.subspan(3), 2);
  const value rest = multiply_add(mode, odd, x, even);
  return multiply_add(mode, multiply_add(mode, rest, x, terms[1]), x, terms[0]);
}
}  // namespace weft::detail::ir::math
