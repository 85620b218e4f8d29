// Sorts integers that carry nothing with them.
#pragma once

#include <weft/host/parallel.hpp>

#include <hwy/contrib/sort/vqsort.h>

#include <cstring>

namespace weft::detail::host::inline WEFT_BUILD {
template <std::integral T>
void sort_values(T* values, std::uint64_t rows, direction way) {
  if (way == direction::ascending) hwy::Sorter{}(values, rows, hwy::SortAscending{});
  else hwy::Sorter{}(values, rows, hwy::SortDescending{});
}

/// As `operators::sort`, for all the rows.
template <std::integral T>
void sort_values(const relation& values, direction way, const relation& output) {
  auto* const sorted = static_cast<T*>(writable(output.columns[0], output.rows));
  std::memcpy(sorted, columns_of<void>(values)[0], values.rows * sizeof(T));
  sort_values(sorted, values.rows, way);
}
}  // namespace weft::detail::host::inline WEFT_BUILD
