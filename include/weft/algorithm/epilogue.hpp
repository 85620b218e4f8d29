// What is done to each element of a product before it is stored.
#pragma once

#include <weft/algorithm/function.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// The parameter that takes a further argument of an epilogue.
template <simt::argument Given, unsigned Dimensions = simt::argument_traits<Given>::dimensions>
struct extra_for : std::type_identity<in<element_of<Given>, Dimensions>> {};
template <class Given>
struct extra_for<Given, 0> : std::type_identity<arg<element_of<Given>>> {};

template <class Given>
concept extra = simt::argument<Given> && element<element_of<Given>>;

/// A range has an element for each column. A matrix of one row or one column is repeated.
template <class T>
constexpr auto extra_at(thread /*t*/, const arg<T>& value, const auto& /*row*/, const auto& /*column*/) {
  return value;
}
template <class T>
constexpr auto extra_at(thread /*t*/, const in<T>& range, const auto& /*row*/, const auto& column) {
  return range[column];
}
template <class T>
constexpr auto extra_at(thread t, const in<T, 2>& matrix, const auto& row, const auto& column) {
  const auto own_row = weft::min(row, matrix.rows() - 1);
  auto found = t.var(T{});  // a select would also read column 0, which another thread may be storing
  t.if_(matrix.columns() == 1, [&] { found = matrix(own_row, 0); }).else_([&] { found = matrix(own_row, column); });
  return cast<T>(found);
}

template <element T>
void check_extra(const operand& /*result*/, T /*value*/) {}
inline void check_extra(const operand& result, const operand& extra) {
  const bool repeats = extra.dimensions == 2 && extra.columns == 1;
  if ((extra.rows != 1 && extra.rows != result.rows) || (!repeats && extra.columns != result.columns))
    fail("the epilogue of a product of ", result.shape(), " cannot take an array of ", extra.shape());
}

/// `Function`, which captures nothing, of an element and of what each of `extras` has for its place.
template <class Function>
constexpr auto finished([[maybe_unused]] thread t, const auto& sum, const auto& row, const auto& column,
                        const auto&... extras) {
  return Function{}(sum, extra_at(t, extras, row, column)...);
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
