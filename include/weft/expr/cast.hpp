#pragma once

#include <weft/expr/expression.hpp>

namespace weft {
/// Converts as `static_cast` does, except that a float becoming an integer saturates, and NaN gives 0.
template <element To, detail::expr::operand From>
constexpr auto cast(const From& from) {
  return detail::expr::apply<To, detail::ir::cast>(from);
}

/// The same bits as another type of the same size.
template <element To, detail::expr::operand From>
constexpr auto bit_cast(const From& from) {
  constexpr bool valid =
      sizeof(To) == sizeof(detail::expr::type_of<From>) && detail::scalar_of<To> != detail::scalar::boolean;
  static_assert(valid,
                "weft::bit_cast gives a type of the same size, other than bool; write weft::cast to convert a value.");
  return detail::expr::apply<To, valid ? detail::ir::bit_cast : detail::ir::cast>(from);
}
}  // namespace weft

namespace weft::detail::expr {
/// Whether every `From` converts to `To` implicitly and keeps its value.
template <class From, class To>
concept lossless = std::same_as<From, To> || (element<From> && element<To> && std::is_convertible_v<From, To> &&
                                              holds(scalar_of<To>, scalar_of<From>));
}  // namespace weft::detail::expr
