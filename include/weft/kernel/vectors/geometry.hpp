// Lengths and products of vectors. Sums run from the first component to the last, and nothing is fused.
#pragma once

#include <weft/kernel/vectors/arithmetic.hpp>

#include <functional>

namespace weft::detail::vectors {
inline constexpr auto difference_of_products = [](const auto& a, const auto& b, const auto& c, const auto& d) {
  return a * b - c * d;
};
}  // namespace weft::detail::vectors

namespace weft::inline WEFT_BUILD {
/// The sum of the products of the components.
template <detail::vectors::shaped A, detail::vectors::shaped B>
constexpr auto dot(const A& a, const B& b) {
  using namespace detail::vectors;
  if constexpr (shape_of<A>::rank + shape_of<B>::rank > 2)
    return refuse<mistake::not_vector>(typename shape_of<A>::number{}, a, b);
  else return reduce(std::plus{}, a * b);
}

/// The right-handed product of two vectors of three components.
template <detail::vectors::shaped A, detail::vectors::shaped B>
constexpr auto cross(const A& a, const B& b) {
  using namespace detail::vectors;
  if constexpr (!are_alike<A, int3> || !are_alike<B, int3>) {
    return refuse<mistake::cross>(a, b);
  } else {
    return generate<3>([&](std::size_t i) {
      const std::size_t j = (i + 1) % 3, k = (i + 2) % 3;
      return compute(difference_of_products, part(a, j), part(b, k), part(a, k), part(b, j));
    });
  }
}

/// `sqrt(dot(v, v))`, so it overflows where the squares do.
template <detail::vectors::shaped Vector>
constexpr auto length(const Vector& v) {
  return detail::vectors::compute([](const auto& square) { return weft::sqrt(square); }, weft::dot(v, v));
}

/// `length(a - b)`.
template <detail::vectors::shaped A, detail::vectors::shaped B>
constexpr auto distance(const A& a, const B& b) {
  return weft::length(a - b);
}

/// `v / length(v)`, which is all NaN for a vector of zeros.
template <detail::vectors::shaped Vector>
constexpr auto normalize(const Vector& v) {
  return v / weft::length(v);
}
}  // namespace weft::inline WEFT_BUILD
