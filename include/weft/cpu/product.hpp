// Shares a product of matrices among threads, in blocks of the result.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/cpu/targets.hpp>
#include <weft/cpu/threads.hpp>

#include <algorithm>
#include <atomic>

namespace weft::detail::cpu::inline WEFT_BUILD {
template <class T>
class product {
  using shape = product_block<T>;

 public:
  /// Takes a finished part of the result, whose rows are `shape::pitch` apart. It may be called on any thread.
  using taker = callback<void(const T* done, std::size_t top, std::size_t left, std::size_t rows, std::size_t columns)>;

  /// `whole` has the factors, the sizes and the result, which is not empty.
  product(const shape& whole, taker take) : whole_(whole), take_(std::move(take)) {
    const std::size_t rows = whole.rows, columns = whole.columns, depth = whole.depth;
    whole_.finish = finish;
    const double work = static_cast<double>(rows * columns) * static_cast<double>((depth + 8) * sizeof(T));
    workers_ = work < static_cast<double>(settings().parallel_work) ? 1 : thread_pool::instance().size();
    // Each block packs its own columns, so rows are divided only as far as it takes to keep the threads even.
    across_ = (columns - 1) / shape::most_columns + 1;
    const std::size_t down =
        std::max((rows - 1) / shape::most_rows, workers_ == 1 ? 0 : (4 * workers_ - 1) / across_) + 1;
    height_ = std::max<std::size_t>(((rows - 1) / down / shape::tile_rows + 1), least_strips) * shape::tile_rows;
    blocks_ = across_ * ((rows - 1) / height_ + 1);
    workers_ = static_cast<unsigned>(std::min<std::size_t>(workers_, blocks_));
    panel_room_ = std::min(depth, shape::most_depth) * shape::most_columns;
    room_ = strip_room + panel_room_ + (depth > shape::most_depth ? height_ * shape::pitch : 0);
  }

  /// The elements of scratch that `run` needs.
  [[nodiscard]] std::size_t room() const { return workers_ * room_; }

  void run(T* scratch) {
    scratch_ = scratch;
    if (workers_ == 1) work();
    else thread_pool::instance().run(workers_, [](void* self) { static_cast<product*>(self)->work(); }, this);
  }

 private:
  static constexpr std::size_t least_strips = 4, strip_room = shape::turned_rows * shape::strip_pitch;

  struct block : shape {
    const product* owner;
    std::size_t top, first_column;
  };

  static void finish(const shape& work, const T* done, std::size_t first, std::size_t count) {
    const auto& part = static_cast<const block&>(work);
    part.owner->take_(done, part.top + first, part.first_column, count, part.columns);
  }

  void work() {
    const ieee_mode mode;
    T* const own = scratch_ + started_++ * room_;
    for (std::size_t each = next_++; each < blocks_; each = next_++) {
      block part{whole_, this, each / across_ * height_, each % across_ * shape::most_columns};
      part.rows = std::min(height_, part.rows - part.top);
      part.columns = std::min(shape::most_columns, part.columns - part.first_column);
      if (part.depth != 0) {
        part.left.start += part.top * (part.left.is_turned ? 1 : part.left.stride);
        part.right.start += part.first_column * (part.right.is_turned ? part.right.stride : 1);
      }
      part.result += part.top * part.result_stride + part.first_column;
      part.strips = own, part.panels = own + strip_room, part.sums = part.panels + panel_room_;
      loops[settings().level](part);
    }
  }

#if WEFT_AVX_TARGETS
  static constexpr void (*loops[])(const shape&) = {baseline::multiply_block<T>, avx2::multiply_block<T>,
                                                    avx512::multiply_block<T>};
#else
  static constexpr void (*loops[])(const shape&) = {baseline::multiply_block<T>};
#endif

  shape whole_;
  taker take_;
  unsigned workers_ = 1;
  std::size_t across_ = 0, height_ = 0, blocks_ = 0, panel_room_ = 0, room_ = 0;
  T* scratch_ = nullptr;
  std::atomic<std::size_t> started_ = 0, next_ = 0;
};
}  // namespace weft::detail::cpu::inline WEFT_BUILD
