#pragma once

#include <cstddef>

namespace weft::detail::cpu {
/// Sums of a matrix's rows or columns, as the loops of all targets take them. algorithm/folding.hpp fixes their order.
template <class T>
struct line_sums {
  /// A row is cut into pieces. In each, element k goes to sum k mod (`ways` x `lanes`).
  static constexpr std::size_t lanes = 16, ways = 4, piece = 32 * ways * lanes;

  const T* items;
  const T* weights;  ///< unless each is 1
  T* totals;
  T identity;
  std::size_t columns, stride;
  /// Only for columns: a row of totals takes `count` rows that are `jump` elements apart, and in a corner one more.
  std::size_t strands = 0, jump = 0, count = 0, corner_x = 0, corner_y = 0;
};
}  // namespace weft::detail::cpu
