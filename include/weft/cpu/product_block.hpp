#pragma once

#include <cstddef>

namespace weft::detail::cpu {
/// One thread's part of a product of matrices, as the loops of all targets take it.
template <class T>
struct product_block {
  static constexpr std::size_t tile_rows = 6, turned_rows = 8 * tile_rows;
  /// The panels take half of a Zen 3's second-level cache.
  static constexpr std::size_t most_depth = 256, most_columns = 1024 / sizeof(T), most_rows = 192 * tile_rows;
  /// Between the rows of the sums, and of a strip of the left factor. The spare line keeps them in different sets.
  static constexpr std::size_t pitch = most_columns + 64 / sizeof(T), strip_pitch = most_depth + 64 / sizeof(T);

  struct factor {
    const T* start;  ///< of the block's rows, or of its columns
    std::size_t stride;
    bool is_turned;
  };

  factor left, right;
  std::size_t rows, columns, depth;
  const T* result;  ///< only to prefetch
  std::size_t result_stride;
  T* strips = nullptr;  ///< room for `turned_rows` at that pitch
  T* panels = nullptr;  ///< room for `most_depth` rows of `most_columns`
  T* sums = nullptr;    ///< room for whole tiles at that pitch, if it is deeper than `most_depth`
  /// Takes `count` finished rows, from row `first` of the block.
  void (*finish)(const product_block& work, const T* done, std::size_t first, std::size_t count) = nullptr;
};
}  // namespace weft::detail::cpu
