// `a += b` is `a = a + b`, and so on, for all that a kernel has recorded.
#pragma once

#include <weft/kernel/object.hpp>

namespace weft::detail::simt {
/// What a compound assignment starts from. An element is read again, because GCC evaluates the left side first during
/// compilation, and the right side may have stored to it or waited at a barrier.
template <class T>
constexpr weft_object<values, T> current(const weft_object<elements<true>, T>& target) {
  leaves_of<T> all;
  ir::value* next = all.data();
  each_leaf(target, [&]<class Leaf>(const Leaf& leaf) {
    *next++ = ir::cast(scalar_of<typename Leaf::weft_type>, ir::fetch(leaf.weft_place));
  });
  return assembled<values, T>(recording::of(owner_of(target)), all);
}

template <class Target>
constexpr const Target& current(const Target& target) {
  return target;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the caller's expression
}
}  // namespace weft::detail::simt

namespace weft {
#define WEFT_COMPOUND(compound, symbol)                                       \
  template <detail::simt::object Target, class Operand>                       \
  constexpr void operator compound(Target&& target, const Operand& operand) { \
    const auto result = detail::simt::current(target) symbol operand;         \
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
