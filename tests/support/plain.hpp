// What weft's operators and functions must give, in plain scalar C++ that shares no code with the library. A generic
// lambda that calls them unqualified takes these numbers as well as weft's expressions, so a test is written once.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

namespace plain {
template <class T>
struct number {
  using value_type = T;
  T value;
};
template <class T>
number(T) -> number<T>;

template <class T>
inline constexpr bool is_number = false;
template <class T>
inline constexpr bool is_number<number<T>> = true;

template <class... Ts>
concept operands = (is_number<Ts> || ...);

template <class T>
auto raw(T given) {
  if constexpr (is_number<T>) return given.value;
  else return given;
}

/// The promoted value; of a scoped enum, its number.
auto promote(auto given) {
  using T = decltype(raw(given));
  if constexpr (std::is_enum_v<T>) return +static_cast<std::underlying_type_t<T>>(raw(given));
  else return +raw(given);
}

template <class... Ts>
using common = std::common_type_t<decltype(promote(Ts{}))...>;

template <class A, class B>
using choice =
    std::conditional_t<std::same_as<decltype(raw(A{})), decltype(raw(B{}))>, decltype(raw(A{})), common<A, B>>;

template <class To, class From>
number<To> cast(number<From> from) {
  if constexpr (std::is_enum_v<To>) {
    return {static_cast<To>(cast<std::underlying_type_t<To>>(from).value)};
  } else {
    if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
      using limits = std::numeric_limits<To>;
      if (std::isnan(from.value)) return {0};
      if (from.value >= std::ldexp(From{1}, limits::digits)) return {limits::max()};
      if (from.value <= static_cast<From>(limits::min())) return {limits::min()};
    }
    return {static_cast<To>(from.value)};
  }
}

template <class To, class From>
number<To> bit_cast(number<From> from) {
  return {std::bit_cast<To>(from.value)};
}

template <class A, class B>
auto wrapping(auto operation, A a, B b) {
  using T = common<A, B>;
  if constexpr (std::floating_point<T>) {
    const volatile T rounded = operation(static_cast<T>(raw(a)), static_cast<T>(raw(b)));  // so that nothing fuses
    return number<T>{rounded};
  } else {
    using U = std::make_unsigned_t<T>;
    return number{static_cast<T>(operation(static_cast<U>(promote(a)), static_cast<U>(promote(b))))};
  }
}

/// Integers by value, and floats after the usual conversions.
template <class A, class B>
std::partial_ordering order(A a, B b) {
  using T = common<A, B>;
  if constexpr (std::floating_point<T>) return static_cast<T>(promote(a)) <=> static_cast<T>(promote(b));
  else return int{std::cmp_greater(promote(a), promote(b))} <=> int{std::cmp_less(promote(a), promote(b))};
}

template <class T>
unsigned shift_count(auto count) {
  return static_cast<unsigned>(promote(count)) % (8 * unsigned{sizeof(common<T>)});
}

#define PLAIN_BINARY(name, ...) \
  template <class A, class B>   \
    requires operands<A, B>     \
  auto name(A a, B b) {         \
    return __VA_ARGS__;         \
  }
PLAIN_BINARY(operator+, wrapping(std::plus{}, a, b))
PLAIN_BINARY(operator-, wrapping(std::minus{}, a, b))
PLAIN_BINARY(operator*, wrapping(std::multiplies{}, a, b))
PLAIN_BINARY(operator&, wrapping(std::bit_and{}, a, b))
PLAIN_BINARY(operator|, wrapping(std::bit_or{}, a, b))
PLAIN_BINARY(operator^, wrapping(std::bit_xor{}, a, b))
PLAIN_BINARY(operator%, a - a / b * b)
PLAIN_BINARY(operator<<, number{promote(a) << shift_count<A>(b)})
PLAIN_BINARY(operator>>, number{promote(a) >> shift_count<A>(b)})
PLAIN_BINARY(operator==, number{std::is_eq(order(a, b))})
PLAIN_BINARY(operator!=, number{std::is_neq(order(a, b))})
PLAIN_BINARY(operator<, number{std::is_lt(order(a, b))})
PLAIN_BINARY(operator>, number{std::is_gt(order(a, b))})
PLAIN_BINARY(operator<=, number{std::is_lteq(order(a, b))})
PLAIN_BINARY(operator>=, number{std::is_gteq(order(a, b))})
PLAIN_BINARY(operator&&, number{static_cast<bool>(raw(a)) && static_cast<bool>(raw(b))})
PLAIN_BINARY(operator||, number{static_cast<bool>(raw(a)) || static_cast<bool>(raw(b))})
#undef PLAIN_BINARY

/// An integer over zero gives 0, for the tests that do not select it.
template <class A, class B>
  requires operands<A, B>
number<common<A, B>> operator/(A a, B b) {
  using T = common<A, B>;
  const auto divisor = static_cast<T>(raw(b));
  if constexpr (std::integral<T>)
    if (divisor == 0 || std::cmp_equal(divisor, -1)) return a * number{divisor};
  return {static_cast<T>(raw(a)) / divisor};
}

#define PLAIN_UNARY(name, ...)                \
  template <class T>                          \
  auto name(number<T> given) {                \
    [[maybe_unused]] const T x = given.value; \
    return number{__VA_ARGS__};               \
  }
PLAIN_UNARY(operator+, +x)
PLAIN_UNARY(operator-, (given * -1).value)
PLAIN_UNARY(operator~, (given ^ static_cast<common<T>>(-1)).value)
PLAIN_UNARY(operator!, !static_cast<bool>(x))
PLAIN_UNARY(abs, std::signbit(+x) ? (-given).value : +x)
PLAIN_UNARY(floor, std::floor(+x))
PLAIN_UNARY(ceil, std::ceil(+x))
PLAIN_UNARY(round, std::round(+x))
PLAIN_UNARY(trunc, std::trunc(+x))
PLAIN_UNARY(sqrt, std::sqrt(+x))
PLAIN_UNARY(isnan, std::isnan(+x))
PLAIN_UNARY(isfinite, std::isfinite(+x))
PLAIN_UNARY(popcount, std::popcount(static_cast<unsigned long long>(+x) << (64 - 8 * sizeof(T))))
#undef PLAIN_UNARY

template <class A, class B, class C>
  requires operands<A, B, C>
auto fma(A a, B b, C c) {
  return number{std::fma(promote(a), promote(b), promote(c))};
}

template <class Condition, class A, class B>
  requires operands<Condition, A, B>
number<choice<A, B>> if_else(Condition condition, A a, B b) {
  return {static_cast<bool>(raw(condition)) ? static_cast<choice<A, B>>(raw(a)) : static_cast<choice<A, B>>(raw(b))};
}

template <class A, class B>
number<choice<A, B>> extreme(bool least, A a, B b) {
  using T = choice<A, B>;
  bool a_is_lower = std::is_lt(order(a, b));
  if constexpr (std::floating_point<T>) {
    if (order(a, b) == std::partial_ordering::unordered) return {std::numeric_limits<T>::quiet_NaN()};
    if (std::is_eq(order(a, b))) a_is_lower = std::signbit(promote(a));
  }
  return if_else(a_is_lower == least, a, b);
}

template <class A, class B>
  requires operands<A, B>
auto min(A a, B b) {
  return extreme(true, a, b);
}

template <class A, class B>
  requires operands<A, B>
auto max(A a, B b) {
  return extreme(false, a, b);
}

template <class T>
auto clamp(number<T> x, auto low, auto high) {
  return min(max(x, low), high);
}
}  // namespace plain
