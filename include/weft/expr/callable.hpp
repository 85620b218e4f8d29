// Tells a lambda with the wrong parameters from one with an error in its body. `std::invocable` is false for both.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft::detail::expr {
struct no_match {};

/// Takes any arguments after the `Leading` ones, but prefers `Function`'s own call.
template <class Function, class... Leading>
struct with_fallback : Function {
  /// To reach a pointer, GCC would also try a generic lambda's own conversion, and so its body, with `Leading`.
  using fallback = no_match (&)(Leading..., ...);
  operator fallback() const;  // NOLINT(google-explicit-constructor): a call finds it only if it is implicit
};

template <class Function>
using probe = std::conditional_t<std::is_const_v<Function>, const with_fallback<Function>, with_fallback<Function>>;

template <class Function, class... Arguments>
using matched = decltype(std::declval<probe<Function>&>()(std::declval<Arguments>()...));

/// If the call fails for a reason that has given no error yet, such as a deleted function, this gives one.
template <class Function, class... Arguments>
constexpr void insist_on_call() {
  static_cast<void>(std::type_identity<matched<Function, Arguments...>>{});
}

/// `reported` means that the compiler has an error of its own to give.
enum class call_mistake : std::uint8_t { none, parameters, reported };

/// Ask this before any other use of the call: Clang no longer matches a function once its body has failed.
template <class Function, class... Arguments>
constexpr call_mistake check_call() {
  if constexpr (!std::is_class_v<Function> || std::is_final_v<Function>)
    return std::invocable<Function&, Arguments...> ? call_mistake::none : call_mistake::parameters;
  else if constexpr (requires { requires std::same_as<matched<Function, Arguments...>, no_match>; })
    return call_mistake::parameters;
  else if constexpr (requires { std::declval<Function&>()(std::declval<Arguments>()...); }) return call_mistake::none;
  else return static_cast<void>(&insist_on_call<Function, Arguments...>), call_mistake::reported;
}

/// Whether `Function` names `First` as its first parameter's type, and the compiler has reported why the call fails.
/// An `auto` parameter cannot take braces, so no body is tried with a `First` that it does not expect.
template <class Function, class First, class... Rest>
constexpr bool fails_when_led_by() {
  if constexpr (!std::is_class_v<Function> || std::is_final_v<Function>) return false;
  else if constexpr (requires(const with_fallback<Function, First> call, First first, Rest... rest) {
                       call({first}, rest...);
                     })
    return false;
  else return static_cast<void>(&insist_on_call<const Function, First&, Rest&...>), true;
}
}  // namespace weft::detail::expr
