// The inner loop of a convolution: `Rows` rows at once, so that what it loads serves several sums.

template <class T, std::size_t Rows>
class convolver {
  using D = hn::ScalableTag<T>;
  /// Eight sums keep two FMA units busy, and leave AVX2 registers for five weights.
  static constexpr std::size_t lanes = vector_bytes / sizeof(T), parts = 8 / Rows, step = parts * lanes;

 public:
  /// Stores in `outputs[r][x]`, for x below `count`, the sum over j and then i of `lines[r + i][x + j]` times
  /// `weights[j * height + i]`. It reads whole steps of `lines`.
  static void run(const T* const* lines, const T* weights, std::size_t height, std::size_t width, T* const* outputs,
                  std::size_t count) {
    for (std::size_t x = 0; x < count; x += step) {
      if (is_intel())  // out of cache, an Ice Lake gains 10%
#pragma GCC unroll 4
        for (std::size_t row = 0; row < Rows; ++row) prefetch_lines<step * sizeof(T)>(outputs[row] + x, 256);
      hn::Vec<D> sums[Rows * parts];
#pragma GCC unroll 8
      for (auto& each : sums) each = hn::Zero(D{});
      if (Rows > 1 && height == 5) add_columns<5>(sums, lines, weights, x, width);
      else if (Rows > 1 && height == 3) add_columns<3>(sums, lines, weights, x, width);
      else if (height == 1) add_columns<1>(sums, lines, weights, x, width);
      else if constexpr (Rows > 1)
        for (std::size_t j = 0; j < width; ++j) {
          std::size_t i = 0;
          for (; i + 5 <= height; i += 5) add<5>(sums, lines + i, weights + j * height + i, x + j);
          if (i + 3 <= height) add<3>(sums, lines + i, weights + j * height + i, x + j), i += 3;
          for (; i < height; ++i) add<1>(sums, lines + i, weights + j * height + i, x + j);
        }

      T last[Rows][step];
      const bool is_whole = count - x >= step;
#pragma GCC unroll 8
      for (std::size_t k = 0; k < Rows * parts; ++k)
        hn::StoreU(sums[k], D{}, (is_whole ? outputs[k / parts] + x : last[k / parts]) + k % parts * lanes);
      for (std::size_t row = 0; !is_whole && row < Rows; ++row)
        std::memcpy(outputs[row] + x, last[row], (count - x) * sizeof(T));
    }
  }

 private:
  /// Adds `Height` weights of one column of the filter.
  template <std::size_t Height>
  WEFT_INLINE static void add(hn::Vec<D> (&sums)[Rows * parts], const T* const* lines, const T* weights,
                              std::size_t x) {
#pragma GCC unroll 8
    for (std::size_t line = 0; line < Rows + Height - 1; ++line) {
#pragma GCC unroll 8
      for (std::size_t part = 0; part < parts; ++part) {
        const auto pixels = sealed(hn::LoadU(D{}, lines[line] + x + part * lanes));  // or each use would load it
#pragma GCC unroll 8
        for (std::size_t row = 0; row < Rows; ++row)
          if (line - row < Height)
            sums[row * parts + part] = fused(pixels, hn::Set(D{}, weights[line - row]), sums[row * parts + part]);
      }
    }
  }

  template <std::size_t Height>
  WEFT_INLINE static void add_columns(hn::Vec<D> (&sums)[Rows * parts], const T* const* lines, const T* weights,
                                      std::size_t x, std::size_t width) {
    for (std::size_t j = 0; j < width; ++j) add<Height>(sums, lines, weights + j * Height, x + j);
  }
};
