// Turns a tile of a matrix in registers. It goes through a small array, so that whole cache lines are read and written.

/// Several squares, one below another, whose rows have 16 bytes. Each has a 16-byte block of the vectors.
template <class T>
using squares_of = hn::CappedTag<T, 32 / sizeof(T)>;

template <class D>
WEFT_INLINE hn::Vec<D> load_blocks(D d, const hn::TFromD<D>* from, [[maybe_unused]] std::size_t apart) {
  if constexpr (hn::MaxLanes(D{}) * sizeof(*from) == 16) return hn::LoadU(d, from);
  else return hn::Combine(d, hn::LoadU(hn::Half<D>{}, from + apart), hn::LoadU(hn::Half<D>{}, from));
}

/// A perfect shuffle, made as often as a square's side has bits, transposes it.
template <class D, class T, std::size_t... K>
WEFT_INLINE void turn_squares(D d, const T* from, std::size_t from_stride, T* to, std::size_t to_stride,
                              std::index_sequence<K...> /*rows*/) {
  constexpr std::size_t side = sizeof...(K);
  hn::Vec<D> rows[] = {load_blocks(d, from + K * from_stride, side * from_stride)...};
#pragma GCC unroll 4
  for (std::size_t done = 1; done < side; done *= 2) {
    const hn::Vec<D> next[] = {K % 2 == 0 ? hn::InterleaveLower(d, rows[K / 2], rows[(K + side) / 2])
                                          : hn::InterleaveUpper(d, rows[K / 2], rows[(K + side) / 2])...};
    ((rows[K] = next[K]), ...);
  }
  (hn::StoreU(rows[K], d, to + K * to_stride), ...);
}

/// Stores `from(y, x)` at `to[x * Stride + y]`, and may ask for the tile to the right. In cache, that costs a tenth.
template <std::size_t Stride, class T>
WEFT_INLINE void turn_tile(const T* from, std::size_t stride, std::size_t height, std::size_t width, T* to,
                           bool prefetches = true) {
  constexpr std::size_t side = 16 / sizeof(T), line = cache_line / sizeof(T);
  constexpr std::size_t step = hn::MaxLanes(squares_of<T>{});
  const std::size_t tall = height / step * step, wide = width / side * side;
  for (std::size_t y = 0; y < tall; y += step) {
    for (std::size_t x = 0; x < wide; x += side)
      turn_squares(squares_of<T>{}, from + y * stride + x, stride, to + x * Stride + y, Stride,
                   std::make_index_sequence<side>{});
    for (std::size_t k = 0; prefetches && k < step; ++k)
      for (std::size_t x = 0; x < wide; x += line) prefetch_far(from + (y + k) * stride + x, width * sizeof(T));
  }
  for (std::size_t y = wide < width ? 0 : tall; y < height; ++y)
    for (std::size_t x = y < tall ? wide : 0; x < width; ++x)
      std::memcpy(to + x * Stride + y, from + y * stride + x, sizeof(T));
}

template <class T>
WEFT_INLINE void copy_run(const T* from, T* to, std::size_t count, bool streaming) {
  const hn::ScalableTag<T> d;
  constexpr std::size_t lanes = vector_bytes / sizeof(T), line = cache_line / sizeof(T);
  if (count % line != 0 || reinterpret_cast<std::uintptr_t>(to) % cache_line != 0)
    std::memcpy(to, from, count * sizeof(T));
  else if (streaming)
    for (std::size_t i = 0; i < count; i += lanes) hn::Stream(hn::LoadU(d, from + i), d, to + i);
  else
    for (std::size_t i = 0; i < count; i += lanes) hn::Store(hn::LoadU(d, from + i), d, to + i);
}

/// Each row of the output takes a run that starts at a cache line, and so up to a line before `top`.
template <class T>
void turn_band(const turning& work, std::size_t top, std::size_t left, std::size_t right) {
  constexpr std::size_t line = cache_line / sizeof(T), height = turning::run_bytes / sizeof(T), width = turning::width,
                        stride = height + line;
  const auto* const from = static_cast<const T*>(work.from);
  auto* const to = static_cast<T*>(work.to);
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(to) / sizeof(T) % line;
  const bool is_even = work.to_stride % line == 0;
  const std::size_t first = work.row_before(top, is_even ? lead : line),
                    limit = work.row_before(top + height, is_even ? lead : 0);
  const bool asks_ahead = is_intel() && !work.streaming;  // it gains 25% in an Ice Lake's third-level cache
  alignas(cache_line) T turned[width * stride];
  for (; left < right && first < limit; left += width) {
    const std::size_t wide = right - left < width ? right - left : width;
    turn_tile<stride>(from + first * work.from_stride + left, work.from_stride, limit - first, wide, turned,
                      work.streaming);
    for (std::size_t x = 0; x < wide; ++x) {
      const std::size_t row = (left + x) * work.to_stride, skew = (lead + row) % line;
      const std::size_t start = work.row_before(top, skew), end = work.row_before(top + height, skew);
      if (asks_ahead) prefetch_lines<turning::run_bytes>(to + row + start, 2 * work.to_stride * sizeof(T));
      copy_run(turned + x * stride + (start - first), to + row + start, end - start, work.streaming);
    }
  }
  if (work.streaming) hwy::FlushStream();
}
