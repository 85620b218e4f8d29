// A product of matrices, for a block of the result. A tile of sums stays in registers, its rows of the left factor in
// the first-level cache, and the block's columns of the right factor in the second.

/// The tile's vectors: with those of the factors, they fill 16 registers, or 32.
template <class T>
inline constexpr std::size_t panel_width = (WEFT_X86 && HWY_TARGET != HWY_AVX3 ? 2 : 4) * vector_bytes / sizeof(T);

template <std::size_t Bytes>
WEFT_INLINE void prefetch_lines(const void* place, std::size_t offset = 0) {
#pragma GCC unroll 4
  for (std::size_t line = 0; line < Bytes; line += cache_line) prefetch(place, offset + line);
}

template <class Row, class T>
WEFT_INLINE void add_products(Row& sums, const T* left, const Row& right) {
  Row factor;
  broadcast(factor, to_bits(*left));
  fuse<fusion::exact>(sums, factor, right, sums);
}

template <class T, std::size_t Width, std::size_t... I>
WEFT_INLINE void multiply_tile(const T* strip, const T* panel, std::size_t depth, const T* before, T* after,
                               std::index_sequence<I...> /*rows*/) {
  using shape = product_block<T>;
  pack<T, Width> sums[sizeof...(I)], right;
  if (before == nullptr) (broadcast(sums[I], 0), ...);
  else
    (reload(sums[I], before + I * shape::pitch), ...),
        (prefetch_lines<Width * sizeof(T)>(before + I * shape::pitch + Width), ...);
#pragma GCC unroll 4
  for (std::size_t k = 0; k < depth; ++k) {
    reload(right, panel + k * panel_width<T>);
    (add_products(sums[I], strip + I * shape::strip_pitch + k, right), ...);
  }
  (store(sums[I], after + I * shape::pitch), ...);
}

/// Copies rows `first` to `first + depth` of the block's columns into panels, and fills the last with zeros.
template <class T>
WEFT_INLINE void pack_panels(const product_block<T>& work, std::size_t first, std::size_t depth) {
  constexpr std::size_t width = panel_width<T>;
  const auto [right, stride, is_turned] = work.right;
  const std::size_t whole = work.columns / width * width;
  if (whole < work.columns) std::memset(work.panels + whole * depth, 0, width * depth * sizeof(T));
  for (std::size_t x = 0; is_turned && x < work.columns; x += width)
    turn_tile<width>(right + x * stride + first, stride, x < whole ? width : work.columns - x, depth,
                     work.panels + x * depth);
  for (std::size_t k = 0; !is_turned && k < depth; ++k) {
    const T* const row = right + (first + k) * stride;
    for (std::size_t x = 0; x < whole; x += width) {
      prefetch_lines<width * sizeof(T)>(row + x, 4 * stride * sizeof(T));
      std::memcpy(work.panels + x * depth + k * width, row + x, width * sizeof(T));
    }
    if (whole < work.columns)
      std::memcpy(work.panels + whole * depth + k * width, row + whole, (work.columns - whole) * sizeof(T));
  }
}

template <class T>
void multiply_block(const product_block<T>& work) {
  using shape = product_block<T>;
  constexpr std::size_t width = panel_width<T>, narrow = vector_bytes / sizeof(T), height = shape::tile_rows;
  constexpr auto tile_rows = std::make_index_sequence<height>{};
  const auto [left, stride, is_turned] = work.left;
  alignas(cache_line) T strip[height * shape::strip_pitch], done[height * shape::pitch];
  std::size_t first = 0;
  do {
    const std::size_t depth = work.depth - first < shape::most_depth ? work.depth - first : shape::most_depth;
    const bool is_last = first + depth == work.depth;
    pack_panels(work, first, depth);
    for (std::size_t y = 0; y < work.rows; y += height) {
      const std::size_t rows = work.rows - y < height ? work.rows - y : height;
      if (is_turned) turn_tile<shape::strip_pitch>(left + first * stride + y, stride, depth, rows, strip);
      for (std::size_t i = is_turned ? rows : 0; i < height; ++i) {
        if (i < rows) std::memcpy(strip + i * shape::strip_pitch, left + (y + i) * stride + first, depth * sizeof(T));
        else std::memset(strip + i * shape::strip_pitch, 0, depth * sizeof(T));
      }
      for (std::size_t x = 0; x < work.columns; x += width) {
        for (std::size_t i = 0; !is_turned && x < depth && i < height; ++i)
          prefetch_lines<width * sizeof(T)>(left, ((y + height + i) * stride + first + x) * sizeof(T));
        const T* const before = first == 0 ? nullptr : work.sums + y * shape::pitch + x;
        T* const after = is_last ? done + x : work.sums + y * shape::pitch + x;
        const T* const panel = work.panels + x * depth;
        if (work.columns - x > narrow) multiply_tile<T, width>(strip, panel, depth, before, after, tile_rows);
        else multiply_tile<T, narrow>(strip, panel, depth, before, after, tile_rows);
      }
      if (is_last) work.finish(work, done, y, rows);
    }
    first += depth;
  } while (first < work.depth);
}
