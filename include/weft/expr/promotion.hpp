// The types of C++'s operators and of <cmath>'s functions. Each stays well formed for operands that a `static_assert`
// has refused, so that the refusal is the only error.
#pragma once

#include <weft/expr/expression.hpp>

namespace weft::detail::expr {
template <class T>
concept scoped_enum = std::is_enum_v<T> && !std::is_convertible_v<T, int>;

template <bool Valid>
constexpr void require_number() {
  static_assert(Valid, "A scoped enum only compares with its own type; write weft::cast<int>(value) for its number.");
}

template <bool Valid>
struct number_check {
  static_assert((require_number<Valid>(), true));
  static constexpr bool passed = true;
};

/// The type of `+operand`.
template <operand T>
  requires number_check<!scoped_enum<type_of<T>>>::passed
using promoted = decltype(+std::conditional_t<scoped_enum<type_of<T>>, int, type_of<T>>{});

/// The type of a sum of the operands.
template <operand... Ts>
using arithmetic_type = std::common_type_t<promoted<Ts>...>;

template <class T>
using real = std::conditional_t<std::floating_point<T>, T, double>;

/// The type of a <cmath> function of the operands.
template <operand... Ts>
using real_type = std::common_type_t<real<promoted<Ts>>...>;

template <class A, class B>
constexpr auto choice_of() {
  if constexpr (std::same_as<type_of<A>, type_of<B>>) return type_of<A>{};
  else return arithmetic_type<A, B>{};
}

/// The type of `condition ? a : b`.
template <operand A, operand B>
using choice_type = decltype(choice_of<A, B>());

template <operand... Ts>
constexpr void require_integers() {
  static_assert(
      (!std::floating_point<type_of<Ts>> && ...),
      "%, popcount and the bit operators take integers; write weft::cast or weft::bit_cast on a float first.");
}
}  // namespace weft::detail::expr
