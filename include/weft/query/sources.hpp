// The sources of one column.
#pragma once

#include <weft/query/pipeline.hpp>

#include <concepts>
#include <utility>

namespace weft::detail {
template <class Tree>
struct source_recipe {
  using columns = expr::type_list<typename Tree::type>;
  static constexpr expr::census holds = Tree::holds;
  static constexpr bool filtered = false, staged = false, moves_rows = false;

  static constexpr flow<1> lower(expr::lowering& state) {
    return {state.into.constant(true), {Tree::lower(state, expr::outermost<void>{})}};
  }
};

[[noreturn]] WEFT_COLD inline void unequal_lengths(std::uint64_t first, std::uint64_t other) {
  fail("columns must have equal lengths, but one has ", first, " rows and another has ", other);
}

inline namespace WEFT_BUILD {
/// The rows of `tree`: as many as its columns have, or `rows` if it has none.
template <class Tree>
WEFT_INLINE pipeline<source_recipe<Tree>> source_of(const Tree& tree, std::uint64_t rows = 0) {
  pipeline<source_recipe<Tree>> source(rows, {});
  auto& bound = pipeline_access::query_of(source).bound;
  expr::collector out = bound.start();
  tree.collect(out);
  bool first = true;
  for (const array_ref& array : bound.arrays) {
    if (array.indexed) continue;
    if (std::exchange(first, false)) bound.rows = array.size;
    if (array.size != bound.rows) unequal_lengths(bound.rows, array.size);
  }
  return source;
}
}  // namespace WEFT_BUILD

}  // namespace weft::detail

namespace weft::inline WEFT_BUILD {
/// The numbers from 0 to below `length`, in its type, with no array behind them. Throws if it is negative.
template <detail::length Length>
[[nodiscard]] auto iota(Length length) {
  return detail::source_of(detail::expr::row_number<Length>{}, detail::checked_length("iota", length));
}

/// `length` copies of `value`, with no array behind them. Throws if the length is negative.
template <detail::expr::plain_value T, detail::length Length>
[[nodiscard]] auto repeat(T value, Length length) {
  return detail::source_of(detail::expr::operand_traits<T>::tree(value), detail::checked_length("repeat", length));
}
}  // namespace weft::inline WEFT_BUILD
