#pragma once

#include <weft/query/records.hpp>
#include <weft/query/sources.hpp>

namespace weft::detail {
/// One column from each of `Parts`, side by side.
template <class... Parts>
struct zip_recipe {
  using columns = expr::type_list<typename Parts::columns::first...>;
  static constexpr expr::census holds = (Parts::holds + ...);
  static constexpr bool filtered = false, staged = false, moves_rows = false;

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    flow<columns::width> rows{state.into.constant(true), {}};
    ir::value* next = rows.columns.data();
    ((next = std::copy_n(Parts::lower(state).columns.data(), leaf_count<typename Parts::columns::first>, next)), ...);
    return rows;
  }
};

inline namespace WEFT_BUILD {
template <array_like Array>
WEFT_INLINE auto as_pipeline(Array&& array) {
  if constexpr (record<item_of<Array>>)
    return as_pipeline_with<options<false, false>>(
        records_recipe<item_of<Array>>::over(readable(std::forward<Array>(array))));
  else return source_of(expr::column<element_of<Array>>{readable(std::forward<Array>(array))});
}

template <class Node>
WEFT_INLINE auto as_pipeline(const expression<Node>& values) {
  static_assert(Node::holds.columns > 0,
                "This expression has no buffer to give it a length; write weft::repeat or weft::iota instead.");
  return source_of(values.node);
}

template <class Recipe, class Options>
WEFT_INLINE auto as_pipeline(const pipeline<Recipe, Options>& rows) {
  static_assert(Recipe::columns::size == 1,
                "from takes a pipeline of one column; select one, or add the others in a select.");
  return rows;
}

/// The length of a filter or of an operator is not known until it has run, so it runs before it is set beside others.
template <class Recipe, class Options>
decltype(auto) unfiltered(const pipeline<Recipe, Options>& rows) {
  if constexpr (!(Recipe::filtered || Recipe::staged) || Recipe::columns::size != 1) {
    return rows;
  } else {
    auto stored = as_pipeline(rows.to_buffer());
    pipeline_access::query_of(stored).bound.place = pipeline_access::query_of(rows).bound.place;
    return stored;
  }
}

/// An option holds for the whole only if every part has it, so that no part loses a guarantee.
template <class... Recipes, class... Options>
WEFT_INLINE auto zip(const pipeline<Recipes, Options>&... parts) {
  const std::uint64_t lengths[] = {pipeline_access::query_of(parts).bound.rows...};
  placement place;
  for (const std::uint64_t length : lengths)
    if (length != lengths[0]) unequal_lengths(lengths[0], length);
  (agree_on(place, pipeline_access::query_of(parts).bound.place), ...);
  pipeline<zip_recipe<Recipes...>, options<(Options::fast_math && ...), (Options::unchecked && ...)>> whole(lengths[0],
                                                                                                            place);
  expr::collector out = pipeline_access::query_of(whole).bound.start();
  (pipeline_access::query_of(parts).bound.collect(out), ...);
  return whole;
}

template <class T>
concept column_source = requires(T&& given) { detail::as_pipeline(std::forward<T>(given)); };
}  // namespace WEFT_BUILD
}  // namespace weft::detail

namespace weft::inline WEFT_BUILD {
/// A pipeline with one column for each argument: a range, a buffer, an array expression or a one-column pipeline.
/// A contiguous lvalue is borrowed and an rvalue is owned; any other range is copied now. Throws if the lengths differ.
template <detail::column_source First, detail::column_source... Rest>
[[nodiscard]] WEFT_INLINE auto from(First&& first, Rest&&... rest) {
  if constexpr (sizeof...(Rest) == 0) return detail::as_pipeline(std::forward<First>(first));
  else
    return detail::zip(detail::unfiltered(detail::as_pipeline(std::forward<First>(first))),
                       detail::unfiltered(detail::as_pipeline(std::forward<Rest>(rest)))...);
}
}  // namespace weft::inline WEFT_BUILD
