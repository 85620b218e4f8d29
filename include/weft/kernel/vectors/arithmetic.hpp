// The operators and functions that act on each component of a vector or a matrix. A number stands for itself in every
// component, and components have the types and the bits that lone numbers would have.
#pragma once

#include <weft/expr/math.hpp>
#include <weft/expr/precise.hpp>
#include <weft/kernel/compound.hpp>
#include <weft/kernel/vectors/componentwise.hpp>

#include <functional>

namespace weft::detail::vectors {
/// Whether `*` is the product of linear algebra.
template <class A, class B>
concept matrix_product = shaped<A> && shaped<B> && shape_of<A>::rank + shape_of<B>::rank > 2;

inline constexpr auto both = [](const auto& a, const auto& b) { return a && b; };
}  // namespace weft::detail::vectors

namespace weft::inline WEFT_BUILD {
#define WEFT_COMPONENTWISE(name, ...)                                                                      \
  constexpr auto name(const A& a, const B& b) {                                                            \
    return detail::vectors::componentwise([](const auto& x, const auto& y) { return __VA_ARGS__; }, a, b); \
  }
#define WEFT_OF_TWO(name, ...)                  \
  template <class A, class B>                   \
    requires detail::vectors::some_shaped<A, B> \
  WEFT_COMPONENTWISE(name, __VA_ARGS__)

/// These act on each component, and a number stands for itself in every one.
WEFT_OF_TWO(operator+, x + y)
WEFT_OF_TWO(operator-, x - y)
WEFT_OF_TWO(min, weft::min(x, y))
WEFT_OF_TWO(max, weft::max(x, y))

/// These two throw for an integer division by zero.
WEFT_OF_TWO(operator/, x / y)
WEFT_OF_TWO(operator%, x % y)

template <class A, class B>
  requires(detail::vectors::some_shaped<A, B> && !detail::vectors::matrix_product<A, B>)
WEFT_COMPONENTWISE(operator*, x* y)
#undef WEFT_OF_TWO
#undef WEFT_COMPONENTWISE

/// These four act on each component as they do on a number.
template <detail::vectors::shaped X>
constexpr auto operator-(const X& all) {
  return detail::vectors::componentwise([](const auto& x) { return -x; }, all);
}

template <detail::vectors::shaped X>
constexpr auto abs(const X& all) {
  return detail::vectors::componentwise([](const auto& x) { return weft::abs(x); }, all);
}

template <detail::vectors::shaped X>
constexpr auto precise(const X& all) {
  return detail::vectors::componentwise([](const auto& x) { return weft::precise(x); }, all);
}

template <detail::vectors::shaped X, class Low, class High>
  requires detail::vectors::some_shaped<X, Low, High>
constexpr auto clamp(const X& all, const Low& low, const High& high) {
  return weft::min(weft::max(all, low), high);
}

/// Converts each component as `cast` converts a number. `To` has the same shape.
template <detail::vectors::shaped To, detail::vectors::shaped From>
constexpr auto cast(const From& all) {
  using namespace detail::vectors;
  if constexpr (!are_alike<To, From>) return refuse<mistake::sizes>(To{}, all);
  else return componentwise([](const auto& x) { return weft::cast<typename shape<To>::number>(x); }, all);
}

/// Whether all components are equal.
template <detail::vectors::shaped A, detail::vectors::shaped B>
constexpr auto operator==(const A& a, const B& b) {
  using namespace detail::vectors;
  const auto rows = reduce(both, componentwise(std::equal_to{}, a, b));
  if constexpr (shape_of<A>::rank == 1) return rows;
  else return reduce(both, rows);
}

template <detail::vectors::shaped A, detail::vectors::shaped B>
constexpr auto operator!=(const A& a, const B& b) {
  return !operator==(a, b);
}
}  // namespace weft::inline WEFT_BUILD

namespace weft {
// As for a number, the result converts to the type of the target. The second form is preferred to that for any record.
#define WEFT_COMPOUND(compound, symbol)                                                                          \
  template <class T, std::size_t Size, class Operand>                                                            \
  WEFT_INLINE constexpr vec<T, Size>& operator compound(vec<T, Size>& target, const Operand & operand) {         \
    const auto result = weft::cast<vec<T, Size>>(target symbol operand);                                         \
    if constexpr (!detail::simt::object<decltype(result)>) target = result;                                      \
    else detail::expr::refuse(detail::simt::owner_of(result), detail::expr::require_variable<detail::never<T>>); \
    return target;                                                                                               \
  }                                                                                                              \
  template <detail::simt::object Target, class Operand>                                                          \
    requires detail::vectors::shaped<Target>                                                                     \
  constexpr void operator compound(Target&& target, const Operand& operand) {                                    \
    const auto result = weft::cast<detail::simt::plain_of<Target>>(target symbol operand);                       \
    std::forward<Target>(target) = result;                                                                       \
  }

WEFT_COMPOUND(+=, +)
WEFT_COMPOUND(-=, -)
WEFT_COMPOUND(*=, *)
WEFT_COMPOUND(/=, /)
WEFT_COMPOUND(%=, %)

#undef WEFT_COMPOUND
}  // namespace weft
