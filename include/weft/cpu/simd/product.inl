// A product of matrices, for a block of the result. A tile of sums stays in registers, its rows of the left factor in
// the first-level cache, and the block's columns of the right factor in the second.

/// The tile's vectors: with those of the factors, they fill 16 registers, or 32.
template <class T>
inline constexpr std::size_t panel_width = (WEFT_X86 && HWY_TARGET != HWY_AVX3 ? 2 : 4) * vector_bytes / sizeof(T);

/// A call of `memcpy` would take longer than a short row does.
template <class T>
WEFT_INLINE void copy_vectors(const T* from, T* to, std::size_t count) {
  const hn::ScalableTag<T> d;
  std::size_t i = 0;
  for (; i + hn::MaxLanes(d) <= count; i += hn::MaxLanes(d)) hn::StoreU(hn::LoadU(d, from + i), d, to + i);
  if (i < count) std::memcpy(to + i, from + i, (count - i) * sizeof(T));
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
      copy_vectors(row + x, work.panels + x * depth + k * width, width);
    }
    if (whole < work.columns)
      std::memcpy(work.panels + whole * depth + k * width, row + whole, (work.columns - whole) * sizeof(T));
  }
}

/// Copies the left factor's part for the tile at row `y`, and fills it with zeros. A transposed factor is turned for
/// several tiles at once, so that whole cache lines are used.
template <class T>
WEFT_INLINE const T* pack_strip(const product_block<T>& work, std::size_t y, std::size_t first, std::size_t depth) {
  using shape = product_block<T>;
  const auto [left, stride, is_turned] = work.left;
  if (depth == 0) return work.strips;
  const std::size_t rows = work.rows - y;
  T* const strip = work.strips + (is_turned ? y % shape::turned_rows * shape::strip_pitch : 0);
  if (is_turned && y % shape::turned_rows == 0)
    turn_tile<shape::strip_pitch>(left + first * stride + y, stride, depth,
                                  rows < shape::turned_rows ? rows : shape::turned_rows, strip);
  for (std::size_t i = 0; i < shape::tile_rows; ++i) {
    if (i >= rows) std::memset(strip + i * shape::strip_pitch, 0, depth * sizeof(T));
    else if (!is_turned) copy_vectors(left + (y + i) * stride + first, strip + i * shape::strip_pitch, depth);
  }
  return strip;
}

/// Each tile asks for a share of the next strip, and for its own place in the result.
template <class T>
WEFT_INLINE void multiply_strip(const product_block<T>& work, std::size_t y, std::size_t first, std::size_t depth) {
  using shape = product_block<T>;
  constexpr std::size_t width = panel_width<T>, narrow = vector_bytes / sizeof(T), height = shape::tile_rows;
  constexpr auto tile_rows = std::make_index_sequence<height>{};
  alignas(cache_line) T done[height * shape::pitch];
  const T* const strip = pack_strip(work, y, first, depth);
  const bool is_last = first + depth == work.depth;
  for (std::size_t x = 0; x < work.columns; x += width) {
    for (std::size_t k = x * (shape::most_depth / shape::most_columns),
                     end = k + width * (shape::most_depth / shape::most_columns);
         !work.left.is_turned && k < depth && k < end; k += width)
      for (std::size_t i = 0; i < height; ++i)
        prefetch_lines<width * sizeof(T)>(work.left.start,
                                          ((y + height + i) * work.left.stride + first + k) * sizeof(T));
    for (std::size_t i = 0; is_last && i < height; ++i)
      prefetch_lines<width * sizeof(T)>(work.result, ((y + i) * work.result_stride + x) * sizeof(T));
    const T* const before = first == 0 ? nullptr : work.sums + y * shape::pitch + x;
    T* const after = is_last ? done + x : work.sums + y * shape::pitch + x;
    const T* const panel = work.panels + x * depth;
    if (work.columns - x > narrow) multiply_tile<T, width>(strip, panel, depth, before, after, tile_rows);
    else multiply_tile<T, narrow>(strip, panel, depth, before, after, tile_rows);
  }
  if (is_last) work.finish(work, done, y, work.rows - y < height ? work.rows - y : height);
}

template <class T>
void multiply_block(const product_block<T>& work) {
  using shape = product_block<T>;
  std::size_t first = 0;
  do {
    const std::size_t depth = work.depth - first < shape::most_depth ? work.depth - first : shape::most_depth;
    if (depth != 0) pack_panels(work, first, depth);
    for (std::size_t y = 0; y < work.rows; y += shape::tile_rows) multiply_strip(work, y, first, depth);
    first += depth;
  } while (first < work.depth);
}
