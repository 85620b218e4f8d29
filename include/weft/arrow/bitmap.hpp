// Arrow's booleans and validity: one bit for each row, the lowest bit of a byte first.
#pragma once

#include <weft/core/array.hpp>

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft::detail::arrow {
/// With no bytes, every bit is set.
struct bitmap {
  const std::uint8_t* bytes = nullptr;
  std::size_t first = 0;  ///< the bit of row 0
  share owner;

  [[nodiscard]] bool operator[](std::size_t row) const {
    return bytes == nullptr || (bytes[(first + row) / 8] >> (first + row) % 8 & 1) != 0;
  }

  [[nodiscard]] std::size_t zeros(std::size_t rows) const {
    if (bytes == nullptr) return 0;
    std::size_t ones = 0, row = 0;
    for (; row < rows && (first + row) % 8 != 0; ++row) ones += (*this)[row];
    for (; row + 8 <= rows; row += 8) ones += static_cast<std::size_t>(std::popcount(bytes[(first + row) / 8]));
    for (; row < rows; ++row) ones += (*this)[row];
    return rows - ones;
  }
};

/// A new bitmap that has `bit(row)` for each of `rows`.
bitmap packed(std::size_t rows, const auto& bit) {
  share owner;
  auto& bytes = owner.emplace<std::vector<std::uint8_t>>(rows / 8 + 1);
  for (std::size_t start = 0; start < rows; start += 8) {
    unsigned byte = 0;
    for (unsigned i = 0; i < 8 && start + i < rows; ++i) byte |= unsigned{bit(start + i)} << i;
    bytes[start / 8] = static_cast<std::uint8_t>(byte);
  }
  return {bytes.data(), 0, std::move(owner)};
}

inline bitmap both(const bitmap& a, const bitmap& b, std::size_t rows) {
  if (a.bytes == nullptr) return b;
  if (b.bytes == nullptr) return a;
  return packed(rows, [&](std::size_t row) { return a[row] && b[row]; });
}
}  // namespace weft::detail::arrow
