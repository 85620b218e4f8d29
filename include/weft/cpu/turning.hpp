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
  /// What a tile gives each row of the output. On a Zen 3, out of cache, 64 bytes had 0.75 of a copy's speed, and
  /// this 1.
  static constexpr std::size_t run_bytes = 512;
  /// A tile's columns: at least a cache line, and few enough for the first-level cache.
  static constexpr std::size_t width(std::size_t element_size) { return element_size == 1 ? 64 : 32; }

  [[nodiscard]] constexpr std::size_t row_before(std::size_t row, std::size_t distance) const {
    return row < distance ? 0 : row - distance < rows ? row - distance : rows;
  }
};
}  // namespace weft::detail::cpu
