// What lets an operation on vectors be written once, for the host and for kernels.
#pragma once

#include <weft/expr/evaluate.hpp>
#include <weft/kernel/make.hpp>
#include <weft/kernel/vectors/vec.hpp>

#include <algorithm>
#include <utility>

namespace weft::detail::vectors {
/// A vector in a pipeline's lambda has a shape only so that it can be refused in words.
template <class T, std::size_t Size, class... Fields>
struct shape<expr::weft_row<vec<T, Size>, Fields...>> : shape<vec<T, Size>> {};

template <class T>
using shape_of = shape<simt::plain_of<T>>;

/// A vector or a matrix, on the host or in a kernel.
template <class T>
concept shaped = shape_of<T>::rank > 0;

/// Vectors, matrices and numbers, but not only numbers.
template <class... Ts>
concept some_shaped = (shaped<Ts> || ...) && ((shaped<Ts> || expr::operand<Ts>) && ...);

template <class A, class B>
inline constexpr bool are_alike = [] {
  if constexpr (!shaped<A> || !shaped<B>) return true;
  else return shape_of<A>::size == shape_of<B>::size && shape_of<A>::row_size == shape_of<B>::row_size;
}();

enum class mistake : std::uint8_t { sizes, lazy, not_vector, cross, product, not_matrix, not_square, integers };

template <mistake Found>
constexpr void report() {
  static_assert(Found != mistake::sizes,
                "These vectors or matrices differ in shape; build one that fits with weft::make, or use a number.");
  static_assert(Found != mistake::lazy,
                "A vector takes numbers and a kernel's values, but not an expression that has yet to run; in a "
                "pipeline, compute with each component, as in a.x * b.x + a.y * b.y, or write a kernel.");
  static_assert(Found != mistake::not_vector,
                "dot, length, distance and normalize take vectors; pass one row of a matrix.");
  static_assert(Found != mistake::cross, "cross takes two vectors of three components.");
  static_assert(Found != mistake::product,
                "In a product, the left side has as many columns as the right side has rows; transpose one of them.");
  static_assert(Found != mistake::not_matrix, "transpose takes a matrix; a vector is a row or a column as needed.");
  static_assert(Found != mistake::not_square, "determinant, inverse and identity are for square matrices.");
  static_assert(Found != mistake::integers,
                "The inverse of a matrix has fractions; convert it first, as in weft::cast<weft::float3x3>(m).");
}

/// Reports a mistake, and gives `instead` so that nothing else is reported.
template <mistake Found, class Instead>
constexpr Instead refuse(const Instead& instead, const auto&... others) {
  expr::refuse(simt::owner_of(std::tie(instead, others...)), report<Found>);
  return instead;
}

/// A row or a component. A number stands for every one.
template <class T>
constexpr decltype(auto) part([[maybe_unused]] const T& whole, [[maybe_unused]] std::size_t index) {
  if constexpr (expr::row<T>) return refuse<mistake::lazy>(decltype(T::weft_record::x){});
  else if constexpr (shaped<T>) return component<shape_of<T>::size>(whole, index);
  else return whole;
}

/// The vector of what `make_part` gives for each index, in order.
template <std::size_t Size>
constexpr auto generate(auto make_part) {
  return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    const decltype(make_part(std::size_t{})) parts[] = {make_part(Is)...};
    return weft::make<vec<simt::plain_of<decltype(parts[0])>, Size>>(parts[Is]...);
  }(std::make_index_sequence<Size>{});
}

inline namespace WEFT_BUILD {
/// `formula` of some numbers: recorded if one is a kernel's, and otherwise computed now by weft's rules.
template <class... Numbers>
constexpr auto compute(auto formula, const Numbers&... numbers) {
  const auto result = formula(expr::lifted(numbers)...);
  using tree = expr::tree_of<decltype(formula(expr::lifted(numbers)...))>;
  if constexpr (expr::is_recorded<tree>) return result;
  else if constexpr (expr::evaluable<tree>) return expr::evaluate(result);
  else return refuse<mistake::lazy>(typename tree::type{});
}

/// `formula` of each component of the operands.
template <class First, class... Rest>
constexpr auto componentwise(auto formula, const First& first, const Rest&... rest) {
  if constexpr (!some_shaped<First, Rest...>) {
    return compute(formula, first, rest...);
  } else if constexpr (!(are_alike<First, Rest> && ...)) {
    return refuse<mistake::sizes>(first, rest...);
  } else {
    return generate<std::max({shape_of<First>::size, shape_of<Rest>::size...})>(
        [&](std::size_t i) { return componentwise(formula, part(first, i), part(rest, i)...); });
  }
}

/// `formula` of the first two components, then of that and the third, and so on.
template <class Vector>
constexpr auto reduce(auto formula, const Vector& all) {
  const auto two = componentwise(formula, all.x, all.y);
  if constexpr (shape_of<Vector>::size == 2) return two;
  else if constexpr (shape_of<Vector>::size == 3) return componentwise(formula, two, all.z);
  else return componentwise(formula, componentwise(formula, two, all.z), all.w);
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail::vectors
