// A range of pairs or tuples as the source of several columns.
#pragma once

#include <weft/query/from.hpp>

#include <tuple>
#include <utility>
#include <vector>

namespace weft::detail {
/// A vector for each member of the rows, from one pass over them.
template <class Rows, std::size_t... Is>
auto unzipped(Rows& rows, std::index_sequence<Is...> /*members*/) {
  using std::get;
  std::tuple<std::vector<std::remove_cvref_t<std::tuple_element_t<Is, iterated<Rows>>>>...> columns;
  if constexpr (std::ranges::sized_range<Rows>)
    (get<Is>(columns).reserve(static_cast<std::size_t>(std::ranges::size(rows))), ...);
  for (auto&& row : rows) (get<Is>(columns).push_back(get<Is>(row)), ...);
  return columns;
}
}  // namespace weft::detail

namespace weft::inline WEFT_BUILD {
/// A pipeline with one column for each member of the pairs or tuples in `rows`, which are copied now.
template <detail::tuple_range Rows>
[[nodiscard]] auto from(Rows&& rows) {
  return std::apply(
      []<class... Columns>(Columns&&... columns) { return weft::from(std::forward<Columns>(columns)...); },
      detail::unzipped(rows, std::make_index_sequence<std::tuple_size_v<detail::iterated<Rows>>>{}));
}

template <class... Arguments>
  requires(sizeof...(Arguments) > 1 && (detail::tuple_range<Arguments> || ...))
auto from(Arguments&&... /*arguments*/) {
  static_assert(detail::never<Arguments...>,
                "A range of pairs or tuples is the only argument of from; give every column as a range of its own.");
  return weft::iota(0);
}
}  // namespace weft::inline WEFT_BUILD
