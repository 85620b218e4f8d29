// Functions on the bits of an integer. As in <bit>, they work in the operand's own width, and do not promote it.
#pragma once

#include <weft/expr/promotion.hpp>
#include <weft/ir/rules/words.hpp>

namespace weft::detail::expr {
template <bool Valid>
constexpr void require_word() {
  static_assert(Valid,
                "mul_hi, rotl, rotr, countl_zero, countr_zero and the exponent of ldexp take integers, and no float, "
                "bool or enum; write weft::cast or weft::bit_cast first.");
}

/// `apply`, if each of `Words` is an integer.
template <class T, auto Rule, class... Words, class... Operands>
constexpr auto on_words(const Operands&... operands) {
  constexpr bool valid = ((std::integral<type_of<Words>> && !std::same_as<type_of<Words>, bool>) && ...);
  require_word<valid>();
  if constexpr (valid) return apply<T, Rule>(operands...);
  else return expression<literal<T>>{};
}
}  // namespace weft::detail::expr

namespace weft {
/// The number of set bits, as an `int`.
template <detail::expr::operand X>
constexpr auto popcount(const X& x) {
  detail::expr::require_integers<X>();
  return detail::expr::apply<int, detail::ir::count_ones>(x);
}

/// The number of clear bits above the highest set one, as an `int`. For 0 it is the width.
template <detail::expr::operand X>
constexpr auto countl_zero(const X& x) {
  return detail::expr::on_words<int, detail::ir::count_leading_zeros, X>(x);
}

/// The number of clear bits below the lowest set one, as an `int`. For 0 it is the width.
template <detail::expr::operand X>
constexpr auto countr_zero(const X& x) {
  return detail::expr::on_words<int, detail::ir::count_trailing_zeros, X>(x);
}

/// The bits of `x`, rotated toward the high end. The count is taken modulo the width, and may be negative.
template <detail::expr::operand X, detail::expr::operand Count>
constexpr auto rotl(const X& x, const Count& count) {
  return detail::expr::on_words<detail::expr::type_of<X>, detail::ir::rotate<true>, X, Count>(x, count);
}

/// The bits of `x`, rotated toward the low end.
template <detail::expr::operand X, detail::expr::operand Count>
constexpr auto rotr(const X& x, const Count& count) {
  return detail::expr::on_words<detail::expr::type_of<X>, detail::ir::rotate<false>, X, Count>(x, count);
}

/// The upper half of the full product, in the operands' type. Operands of two types convert as for `a * b`.
template <detail::expr::operand A, detail::expr::operand B>
constexpr auto mul_hi(const A& a, const B& b) {
  return detail::expr::on_words<detail::expr::choice_type<A, B>, detail::ir::upper_half_of_product, A, B>(a, b);
}
}  // namespace weft
