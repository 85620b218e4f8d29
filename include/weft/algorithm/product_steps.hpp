// The kernels of a matrix product. In each, an element is one chain of fused multiply-adds, so that the bits agree.
#pragma once

#include <weft/algorithm/epilogue.hpp>
#include <weft/algorithm/transposed.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// For a GPU. A group of 16 x 16 threads makes a square of the result, and each thread `Side` x `Side` of that in
/// registers. The next slices of the factors are read while the last, in shared memory, are multiplied.
template <class T, int Side, bool LeftTurned, bool RightTurned, class Epilogue, class... Extras>
struct multiply_squares {
  static constexpr name_text name = "matmul";
  static constexpr int across = 16, threads = across * across, side = across * Side, slice = 64 / Side;
  static constexpr int loads = side * slice / threads;

  /// The depth, and the row or column, of what a thread reads at its load `i`. Neighbours lie along a stored row.
  template <bool AlongDepth>
  static constexpr auto place_of(const auto& rank, const auto& i) {
    constexpr int run = AlongDepth ? slice : side;
    const auto along = rank & (run - 1), line = (rank >> std::countr_zero(0U + run)) + i * (threads / run);
    if constexpr (AlongDepth) return std::pair(along, line);
    else return std::pair(line, along);
  }

  /// A thread has runs of four, so that it reads 16 bytes at once and neighbours use different banks.
  static constexpr auto offset_of(const auto& own, const auto& i) {
    return own * 4 + (i >> 2) * (4 * across) + (i & 3);
  }

  constexpr void operator()(thread t, in<T, 2> a, in<T, 2> b, out<T, 2> c, Extras... extras) const {
    const auto x = t.local_id.x, y = t.local_id.y, rank = y * across + x;
    const auto top = t.group_id.y * side, left = t.group_id.x * side, depth = LeftTurned ? a.rows() : a.columns();
    auto lefts = t.shared<T, slice, side + 4>(), rights = t.shared<T, slice, side + 4>();
    auto sums = t.array<T, Side * Side>();
    auto next = t.array<T, 2 * loads>();
    auto factors = t.array<T, 2 * Side>();

    // The first round only reads. Beyond the depth the products are -0, which changes no sum.
    t.for_(-1, ((depth - 1) >> std::countr_zero(0U + slice)) + 1, [&](auto round) {
      const auto first = (round + 1) * slice;
      t.for_(0, loads, [&](auto i) {
        // Clang 19 cannot capture a structured binding during compilation.
        const auto in_a = place_of<!LeftTurned>(rank, i), in_b = place_of<RightTurned>(rank, i);
        const auto k = in_a.first, row = in_a.second, j = in_b.first, column = in_b.second;
        lefts(k, row) = next[i];
        rights(j, column) = next[loads + i];
        next[i] = -T{0}, next[loads + i] = 0;  // a select after the read would wait for it
        t.if_(k < depth - first && top + row < c.rows(),
              [&] { next[i] = element_at<LeftTurned>(a, top + row, first + k); });
        t.if_(j < depth - first && left + column < c.columns(),
              [&] { next[loads + i] = element_at<RightTurned>(b, first + j, left + column); });
      });
      t.if_(round < 0, [&] { t.continue_(); });
      t.barrier();
      t.for_(0, slice, [&](auto k) {
        t.for_(0, Side,
               [&](auto i) { factors[i] = lefts(k, offset_of(y, i)), factors[Side + i] = rights(k, offset_of(x, i)); });
        t.for_(0, Side, [&](auto i) {
          t.for_(0, Side,
                 [&](auto j) { sums[i * Side + j] = weft::fma(factors[i], factors[Side + j], sums[i * Side + j]); });
        });
      });
      t.barrier();
    });

    auto done = t.array<T, Side * Side>();  // the next loop may not be unrolled, and so keeps its array in memory
    t.for_(0, Side * Side, [&](auto i) { done[i] = sums[i]; });
    t.for_(0, Side * Side, [&](auto i) {
      const auto row = top + offset_of(y, i >> std::countr_zero(0U + Side)),
                 column = left + offset_of(x, i & (Side - 1));
      t.if_(row < c.rows() && column < c.columns(),
            [&] { c(row, column) = finished<Epilogue>(t, +done[i], row, column, extras...); });
    });
  }
};

/// Of the right factor, for OpenCL on a processor: two AVX2 vectors.
template <class T>
inline constexpr int panel_columns = 64 / sizeof(T);

/// Copies the right factor into panels, each with its rows together.
template <class T, bool Turned>
struct pack_panels {
  static constexpr name_text name = "matmul_pack";
  static constexpr int width = panel_columns<T>;

  constexpr void operator()(thread t, in<T, 2> b, out<T> panels) const {
    const auto k = t.global_id.y, left = t.global_id.x * width, columns = Turned ? b.rows() : b.columns();
    const auto start = (cast<std::int64_t>(t.global_id.x) * t.grid_size.y + k) * width;
    t.for_(0, width, [&](auto j) { panels[start + j] = element_at<Turned>(b, k, weft::min(left + j, columns - 1)); });
  }
};

/// For OpenCL on a processor. A thread makes a tile of the result, whose rows the driver's compiler keeps in vectors.
template <class T, bool LeftTurned, class Epilogue, class... Extras>
struct multiply_tiles {
  static constexpr name_text name = "matmul_tiles";
  static constexpr int height = 6, width = panel_columns<T>;

  constexpr void operator()(thread t, in<T, 2> a, in<T> panels, out<T, 2> c, Extras... extras) const {
    const auto top = t.global_id.x * height, left = t.global_id.y * width, depth = LeftTurned ? a.rows() : a.columns();
    const auto start = cast<std::int64_t>(left) * depth;
    auto sums = t.array<T, height * width>();
    t.for_(0, depth, [&](auto k) {
      for (int i = 0; i < height; ++i) {
        const auto factor = element_at<LeftTurned>(a, top + weft::min(i, c.rows() - 1 - top), k);
        t.for_(0, width, [&](auto j) {
          sums[i * width + j] =
              weft::fma(factor, panels[start + cast<std::int64_t>(k) * width + j], sums[i * width + j]);
        });
      }
    });
    t.for_(0, weft::min(height, c.rows() - top), [&](auto i) {
      t.for_(0, weft::min(width, c.columns() - left), [&](auto j) {
        c(top + i, left + j) = finished<Epilogue>(t, +sums[i * width + j], top + i, left + j, extras...);
      });
    });
  }
};

/// For the CPU, which calls it on each few rows while they are in the first-level cache.
template <class T, class Epilogue, class... Extras>
struct finish_rows {
  static constexpr name_text name = "matmul_epilogue";

  constexpr void operator()(thread t, in<T, 2> sums, arg<int> top, arg<int> left, out<T, 2> c, Extras... extras) const {
    const auto row = top + t.global_id.y, column = left + t.global_id.x;
    c(row, column) = finished<Epilogue>(t, +sums(t.global_id.y, t.global_id.x), row, column, extras...);
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
