// What the query operators take and give, on any device.
#pragma once

#include <weft/core/array.hpp>

#include <cstdint>
#include <vector>

namespace weft::detail {
/// Columns of at least `rows` elements. Keys and states are columns of 64-bit words, and so are row numbers.
struct relation {
  std::uint64_t rows = 0;
  std::vector<array_ref> columns;
};

/// As the number of leading rows that are wanted.
inline constexpr std::uint64_t all_rows = ~std::uint64_t{0};

/// Calls `visit` with a zero of the unsigned type that has `size` bytes.
void with_size(unsigned size, auto visit) {
  if (size == 1) visit(std::uint8_t{});
  else if (size == 2) visit(std::uint16_t{});
  else if (size == 4) visit(std::uint32_t{});
  else visit(std::uint64_t{});
}

enum class direction : std::uint8_t { ascending, descending };

enum class join_kind : std::uint8_t { inner, left, semi, anti };

/// The rows that a left row with this many matches gives.
constexpr std::uint64_t joined_rows(join_kind kind, std::uint64_t matches) {
  if (kind == join_kind::inner || kind == join_kind::left) return kind == join_kind::left && matches == 0 ? 1 : matches;
  return (matches != 0) == (kind == join_kind::semi) ? 1 : 0;
}

/// Whether a join gives the numbers of right rows too. That of a missing one is -1.
constexpr bool has_right_rows(join_kind kind) { return kind <= join_kind::left; }
}  // namespace weft::detail
