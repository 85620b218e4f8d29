// The short names that the tests of kernels write.
#pragma once

#include <weft/weft.hpp>

#include <array>
#include <cstddef>
#include <vector>

#include "values.hpp"

namespace tests {
using weft::arg, weft::in, weft::inout, weft::out;
using weft::grid, weft::if_else, weft::kernel, weft::matrix, weft::thread;
using ints = std::vector<int>;

/// Stores `values` to the start of a row.
constexpr void store_row(const auto& target, const auto& row, const auto&... values) {
  int column = 0;
  ((target(row, column++) = values), ...);
}

/// The elements of a row, to compare with what `store_row` was meant to store.
template <class T>
std::vector<T> row_of(const std::vector<T>& all, std::size_t row, std::size_t columns) {
  return {all.data() + row * columns, all.data() + (row + 1) * columns};
}

/// A length along each dimension.
struct box {
  int x = 1, y = 1, z = 1;

  [[nodiscard]] std::size_t volume() const { return static_cast<std::size_t>(std::int64_t{x} * y * z); }

  /// The place of the thread that has this number, counted along x first.
  [[nodiscard]] box at(std::size_t number) const {
    const int n = static_cast<int>(number);
    return {n % x, n / x % y, n / x / y};
  }
};

inline grid grouped(box threads, box group) {
  return grid(threads.x, threads.y, threads.z).group(group.x, group.y, group.z);
}

/// A thread's number in its grid.
constexpr auto number_of(const thread& t) {
  return (t.global_id.z * t.grid_size.y + t.global_id.y) * t.grid_size.x + t.global_id.x;
}

/// Integers from `low` to `high`.
inline ints random_ints(std::size_t count, int low, int high, bits seed) {
  dice source(seed);
  ints values(count);
  for (int& each : values) each = low + static_cast<int>(source.below(to_bits(high - low + 1)));
  return values;
}
}  // namespace tests
