// `a += b` is `a = a + b`, and so on, for all that a kernel has recorded.
#pragma once

#include <weft/kernel/object.hpp>

namespace weft {
#define WEFT_COMPOUND(compound, symbol)                                       \
  template <detail::simt::object Target, class Operand>                       \
  constexpr void operator compound(Target&& target, const Operand& operand) { \
    const auto result = target symbol operand;                                \
    std::forward<Target>(target) = result;                                    \
  }

WEFT_COMPOUND(+=, +)
WEFT_COMPOUND(-=, -)
WEFT_COMPOUND(*=, *)
WEFT_COMPOUND(/=, /)
WEFT_COMPOUND(%=, %)
WEFT_COMPOUND(&=, &)
WEFT_COMPOUND(|=, |)
WEFT_COMPOUND(^=, ^)
WEFT_COMPOUND(<<=, <<)
WEFT_COMPOUND(>>=, >>)

#undef WEFT_COMPOUND

/// Like the compound assignments, these are statements and have no value.
template <detail::simt::object Target>
constexpr void operator++(Target&& target) {
  std::forward<Target>(target) += 1;
}
template <detail::simt::object Target>
constexpr void operator++(Target&& target, int /*postfix*/) {
  std::forward<Target>(target) += 1;
}
template <detail::simt::object Target>
constexpr void operator--(Target&& target) {
  std::forward<Target>(target) -= 1;
}
template <detail::simt::object Target>
constexpr void operator--(Target&& target, int /*postfix*/) {
  std::forward<Target>(target) -= 1;
}
}  // namespace weft
