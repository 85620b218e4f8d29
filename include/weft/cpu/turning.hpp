#pragma once

#include <cstddef>

namespace weft::detail::cpu {
/// A transposition of `rows` rows, as the loops of all targets take it. Strides are in elements.
struct turning {
  const void* from;
  void* to;
  std::size_t rows, from_stride, to_stride;
  bool streaming;

  /// A larger result bypasses the cache: its short runs defeat the processor's prefetching.
  static constexpr std::size_t streaming_bytes = 6 << 20;
  /// A tile gives each of `width` rows of the result this many bytes. Of the sizes tried on a Zen 3, it was the best
  /// both in cache and out of it.
  static constexpr std::size_t run_bytes = 256, width = 64;

  [[nodiscard]] constexpr std::size_t row_before(std::size_t row, std::size_t distance) const {
    return row < distance ? 0 : row - distance < rows ? row - distance : rows;
  }
};
}  // namespace weft::detail::cpu
