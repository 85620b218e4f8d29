// Convolution on the CPU. A thread goes down a tile of columns. At the image's sides it copies the tile's rows, with
// their borders, into a ring of lines, so the inner loop knows no border.
#pragma once

#include <weft/algorithm/convolve_border.hpp>
#include <weft/algorithm/operand.hpp>
#include <weft/cpu/schedule.hpp>
#include <weft/cpu/targets.hpp>
#include <weft/host/parallel.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// A filter, turned about, column after column.
template <class T>
struct turned_filter {
  std::size_t height = 0, width = 0;
  std::vector<T> weights;

  turned_filter() = default;
  turned_filter(const void* start, std::size_t rows, std::size_t columns, std::size_t stride)
      : height(rows), width(columns) {
    for (std::size_t j = width; j-- > 0;)
      for (std::size_t i = height; i-- > 0;) weights.push_back(static_cast<const T*>(start)[i * stride + j]);
  }
};

template <class T, std::size_t Rows>
struct host_convolution {
  const T* image;
  T* result;
  std::size_t rows, columns, image_stride, result_stride;
  border outside;
  turned_filter<T> filter;
  const turned_filter<T>* across = nullptr;  ///< if set, a filter of one row that follows `filter`, of one column

  void run() const {
    if (rows == 0 || columns == 0) return;
    if (across != nullptr && across->width > std::min(tile, columns)) return run_in_turn();
    const std::size_t taps = across != nullptr ? filter.height + reach() : filter.weights.size();
    const uint128 work = uint128{rows * columns} * (taps + 8) * sizeof(T) / host::row_work;
    const bits cost = static_cast<bits>(std::min<uint128>(work, ~bits{0}));
    const std::vector<std::size_t> cuts = tile_edges();
    const std::size_t wanted = host::pieces::for_threads(cost).count, tiles = cuts.size() - 1;
    // In a short strip, the narrow tiles find the rows still in the cache.
    const std::size_t tallest = may_read_in_place() ? 4 * (filter.height + Rows) : rows;
    const std::size_t strip = rounded_up(std::min<std::size_t>(pieces(rows, wanted), tallest), Rows),
                      parts = pieces(rows, strip) * tiles;
    const host::pieces shares{parts, std::min(wanted, parts)};
    host::in_parallel(shares.count, cost, [&](std::size_t share) {
      ring own(*this);
      for (std::size_t part = shares.start(share); part < shares.start(share + 1); ++part)
        own.descend(cuts[part % tiles], cuts[part % tiles + 1], part / tiles * strip,
                    std::min((part / tiles + 1) * strip, rows));
    });
  }

 private:
  /// Every target's step divides `step`. On a Zen 3, a 5 x 5 filter took 6% longer with tiles half as wide.
  static constexpr std::size_t step = 8 / Rows * cpu::widest_vector / sizeof(T), tile = 4096 / sizeof(T);

  /// A tile's first pass would go mostly to its margins, so each filter has a pass of the whole image.
  void run_in_turn() const {
    std::vector<T> between(rows * columns);
    host_convolution{image, between.data(), rows, columns, image_stride, columns, outside, filter}.run();
    host_convolution{between.data(), result, rows, columns, columns, result_stride, outside, *across}.run();
  }

  [[nodiscard]] std::size_t reach() const { return across != nullptr ? across->width : filter.width; }

  /// Rows that are a power of two apart crowd one set of the cache, from which a filter would read each several times:
  /// 5 x 5 on 1024 columns took 1.4 times as long in place as through the ring, and on 1000 columns 0.8 times.
  [[nodiscard]] bool may_read_in_place() const {
    return Rows == 1 || across != nullptr || (image_stride * sizeof(T) + 32) % 1024 >= 64;
  }

  /// The first and the last tile are narrow if those between can then be read in place.
  [[nodiscard]] std::vector<std::size_t> tile_edges() const {
    const std::size_t margin = rounded_up(reach() + 1, step);
    const bool has_sides = may_read_in_place() && columns >= 8 * margin;
    const std::size_t first = has_sides ? margin : 0, last = has_sides ? (columns - margin) / step * step : columns;
    std::vector<std::size_t> cuts;
    for (const auto& [from, to] : {std::pair{std::size_t{0}, first}, {first, last}, {last, columns}})
      for (std::size_t left = from; left < to; left += tile) cuts.push_back(left);
    cuts.push_back(columns);
    return cuts;
  }

  static auto inner_loop() {
#if WEFT_AVX_TARGETS
    if (const unsigned level = cpu::settings().level; level != 0)
      return level == 1 ? cpu::avx2::convolver<T, Rows>::run : cpu::avx512::convolver<T, Rows>::run;
#endif
    return cpu::baseline::convolver<T, Rows>::run;
  }

  class ring {
   public:
    explicit ring(const host_convolution& work) : work_(work) {
      T* next = static_cast<T*>(room_.get());
      std::fill_n(next, (kept_ + Rows + 2) * stride_, T{});
      next += rounded_up(before_, in_cache_line) - before_;
      for (T*& each : between_) each = std::exchange(next, next + stride_);
      zeros_ = next, unwanted_ = next + stride_, ring_ = next + 2 * stride_;
    }

    /// Makes the rows from `top` to below `bottom`, of the columns from `left` to below `right`.
    void descend(std::size_t left, std::size_t right, std::size_t top, std::size_t bottom) {
      const turned_filter<T>& first = work_.filter;
      const std::size_t count = right - left, padded = count + work_.reach();
      const bool is_in_place = work_.may_read_in_place() && left >= before_ && count % step == 0 &&
                               left - before_ + rounded_up(padded, step) <= work_.columns;
      for (std::size_t y = top; y < bottom; y += Rows) {
        for (std::size_t k = y == top ? 0 : lines_.size() - Rows; k < lines_.size(); ++k) {
          const int row = element_behind(y + k - first.height / 2, work_.rows, work_.outside);
          lines_[k] = row < 0       ? zeros_
                      : is_in_place ? start_of(to_bits(row)) + left - before_
                                    : copy(to_bits(row), left - before_, padded);
        }
        T* outputs[Rows] = {};
        for (std::size_t k = 0; k < Rows; ++k)
          outputs[k] = y + k < bottom ? work_.result + (y + k) * work_.result_stride + left : unwanted_;
        if (const turned_filter<T>* const second = work_.across) {
          convolve_(lines_.data(), first.weights.data(), first.height, 1, between_, rounded_up(padded, step));
          if (work_.outside == border::zero) clear_outside(left, padded);
          convolve_(between_, second->weights.data(), 1, second->width, outputs, count);
        } else {
          convolve_(lines_.data(), first.weights.data(), first.height, first.width, outputs, count);
        }
        std::rotate(lines_.begin(), lines_.begin() + Rows, lines_.end());
      }
    }

   private:
    [[nodiscard]] const T* start_of(std::size_t row) const { return work_.image + row * work_.image_stride; }

    /// Fills the oldest line of the ring, or the row's own if each has one. The `first` column may lie outside.
    const T* copy(std::size_t row, std::size_t first, std::size_t count) {
      newest_ = kept_ == work_.rows ? row : newest_ + 1 < kept_ ? newest_ + 1 : 0;
      const T* const from = start_of(row);
      T* const to = ring_ + newest_ * stride_;
      for (std::size_t k = 0; k < count;) {
        if (first + k < work_.columns) {
          const std::size_t run = std::min(count - k, work_.columns - (first + k));
          std::copy_n(from + (first + k), run, to + k);
          k += run;
        } else {
          const int column = element_behind(first + k, work_.columns, work_.outside);
          to[k++] = column < 0 ? T{} : from[column];
        }
      }
      return to;
    }

    /// The second pass must find zeros outside, which an infinite weight has turned to NaN.
    void clear_outside(std::size_t left, std::size_t padded) {
      for (T* const line : between_) {
        for (std::size_t k = 0; left + k < before_; ++k) line[k] = 0;
        for (std::size_t k = work_.columns - left + before_; k < padded; ++k) line[k] = 0;
      }
    }

    static constexpr std::size_t in_cache_line = cpu::cache_line / sizeof(T);
    const host_convolution& work_;
    const decltype(inner_loop()) convolve_ = inner_loop();
    const std::size_t before_ = work_.reach() / 2;
    /// An odd number of cache lines, with room to align a line and to read whole steps of it.
    const std::size_t stride_ =
        (pieces(std::min(tile, work_.columns) + work_.reach() + step + in_cache_line, in_cache_line) | 1) *
        in_cache_line;
    std::vector<const T*> lines_ = std::vector<const T*>(std::max<std::size_t>(work_.filter.height, 1) - 1 + Rows);
    const std::size_t kept_ = std::min(lines_.size(), work_.rows);  ///< lines in the ring
    cpu::scratch_area room_{(kept_ + Rows + 2) * stride_ * sizeof(T)};
    T* between_[Rows] = {};  ///< what the first of two filters gives
    const T* zeros_ = nullptr;
    T* unwanted_ = nullptr;  ///< for the rows past the last
    T* ring_ = nullptr;
    std::size_t newest_ = 0;
  };
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
