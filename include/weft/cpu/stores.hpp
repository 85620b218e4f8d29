// The two ways to run a loop that stores rows: straight into the outputs, or through a small scratch area.
#pragma once

#include <weft/cpu/schedule.hpp>
#include <weft/cpu/targets.hpp>

#include <hwy/cache_control.h>

#include <array>
#include <atomic>
#include <cstring>
#include <thread>

namespace weft::detail::cpu::inline WEFT_BUILD {
/// Outputs of this many bytes would leave the cache before anything read them, so their stores bypass it. That saves
/// reading each line before it is overwritten.
inline constexpr std::uint64_t streaming_bytes = 32 << 20;

/// Waits for this thread's stores that bypassed the cache. A loop that runs only a part of some streaming work leaves
/// that to its caller, because it takes as long as storing a few thousand bytes.
inline void end_streaming() { hwy::FlushStream(); }

#if WEFT_AVX_TARGETS
inline constexpr std::array streaming_copies{baseline::stream_bytes, avx2::stream_bytes, avx512::stream_bytes};
#else
inline constexpr std::array streaming_copies{baseline::stream_bytes};
#endif

/// Stores every row at its own place. The rows before the first output's first whole cache line go on their own, so
/// that no later store straddles two lines.
inline void store_in_place(const loop& code, sources& from, const ir::frame& frame, bits* results) {
  const schedule plan(code, from);
  const auto offset_of = [&](std::size_t output, std::uint64_t row) {
    return (reinterpret_cast<std::uintptr_t>(frame.outputs[output]) + row * code.output_sizes[output]) % cache_line;
  };
  const std::uint64_t rows = frame.rows - frame.first;
  const std::size_t head =
      rows < 4 * widest_step ? 0 : (cache_line - offset_of(0, frame.first)) % cache_line / code.output_sizes[0];
  if (head != 0) {
    plan.run(frame.first, head, frame.outputs, results);
    if (plan.halted(results)) return;
  }
  from.streaming = frame.streams || (!frame.in_place && rows * code.output_sizes[0] >= streaming_bytes);
  for (std::size_t i = 0; i < code.output_sizes.size(); ++i)
    from.streaming = from.streaming && offset_of(i, frame.first + head) == 0;
  from.fences = !frame.streams || rows > code.chunk_rows;  // or else they are all this thread's
  plan.run(frame.first + head, rows - head, frame.outputs, results);
}

/// Stores rows in order when their places are not known beforehand, in one pass. Each thread takes the next chunk,
/// runs it into its own scratch, and learns where it goes from the thread that took the chunk before.
class staged_store {
 public:
  staged_store(const loop& code, const sources& from, const ir::frame& frame) : plan_(code, from), frame_(frame) {
    for (const unsigned size : code.output_sizes) row_bytes_ += size;
  }

  /// Gives the rows stored.
  std::uint64_t run(bits* results) {
    // Alone, a thread keeps its scratch in the first-level cache. Together, longer chunks mean fewer hand-overs.
    const std::uint64_t rows = frame_.rows - frame_.first;
    const unsigned threads = plan_.threads_for(rows, rows / rows_in(64 << 10));
    chunk_rows_ = rows_in(threads == 1 ? 8 << 10 : 64 << 10);
    const scratch_area scratch(threads * scratch_rows() * row_bytes_);
    scratch_ = static_cast<char*>(scratch.get());
    if (threads > 1)
      thread_pool::instance().run(threads, [](void* self) { static_cast<staged_store*>(self)->work(false); }, this);
    else if (!work_directly()) work(true);
    results[ir::fault_position] = fault_;
    return written_;
  }

 private:
  [[nodiscard]] std::size_t rows_in(std::size_t bytes) const {
    const std::size_t rows = std::bit_floor(bytes / row_bytes_);
    return rows < widest_step ? widest_step : rows > plan_.code().chunk_rows ? plan_.code().chunk_rows : rows;
  }
  [[nodiscard]] std::size_t scratch_rows() const { return chunk_rows_ + 2 * widest_step; }

  void lay_out(void** columns, std::size_t worker) const {
    const auto sizes = plan_.code().output_sizes;
    char* room = scratch_ + worker * scratch_rows() * row_bytes_;
    for (std::size_t i = 0; i < sizes.size(); room += scratch_rows() * sizes[i++]) columns[i] = room;
  }

  /// Whether the outputs will be too large for the cache, to judge by a sample of the rows.
  [[nodiscard]] bool streams(std::uint64_t kept, std::uint64_t sample) const {
    return uint128{kept} * (frame_.rows - frame_.first) * row_bytes_ >= uint128{streaming_bytes} * sample;
  }

  void copy_out(void* const* columns, std::size_t rows, std::uint64_t place, bool streaming) const {
    const auto sizes = plan_.code().output_sizes;
    for (std::size_t i = 0; rows != 0 && i < sizes.size(); ++i) {
      char* const to = static_cast<char*>(frame_.outputs[i]) + place * sizes[i];
      if (streaming) streaming_copies[settings().level](to, columns[i], rows * sizes[i]);
      else std::memcpy(to, columns[i], rows * sizes[i]);
    }
  }

  /// A lone thread needs scratch only to keep rubbish out of the rest of the outputs. So it runs the last chunk first:
  /// if that keeps enough rows to cover the rubbish, all the others go straight to the outputs.
  bool work_directly() {
    if (frame_.sink != nullptr || frame_.first != 0 || frame_.rows < 4 * chunk_rows_) return false;
    void* columns[ir::most_outputs];
    lay_out(columns, 0);
    bits results[ir::most_results];
    const std::uint64_t last = (frame_.rows - chunk_rows_ / 2) / widest_step * widest_step;
    const std::size_t kept = plan_.chunk(last, frame_.rows - last, columns, 0, results);
    if (kept < most_rubbish || plan_.halted(results)) return false;
    if (is_intel() && streams(kept, frame_.rows - last)) return false;  // an Ice Lake is then 1.3 times as fast

    const std::size_t most = plan_.code().chunk_rows;
    for (std::uint64_t first = 0; first < last && fault_ == ir::no_row; first += most) {
      written_ += plan_.chunk(first, last - first < most ? last - first : most, frame_.outputs, written_, results);
      fault_ = results[ir::fault_position];
    }
    copy_out(columns, kept, written_, false);
    written_ += kept;
    return true;
  }

  void work(bool is_alone) {
    const ieee_mode mode;
    void* columns[ir::most_outputs];
    lay_out(columns, workers_++);
    // An atomic addition waits for the stores that bypassed the cache, and a lone thread's chunks are short.
    for (std::uint64_t first = next_.fetch_add(chunk_rows_); first < frame_.rows;
         first = is_alone ? first + chunk_rows_ : next_.fetch_add(chunk_rows_)) {
      bits results[ir::most_results];
      const std::size_t count = frame_.rows - first < chunk_rows_ ? frame_.rows - first : chunk_rows_;
      const std::size_t kept = plan_.chunk(first, count, columns, 0, results);

      // The chunk before was taken by a thread that is running, so this wait ends.
      while (turn_.load(std::memory_order_acquire) != first) std::this_thread::yield();
      if (fault_ == ir::no_row) fault_ = results[ir::fault_position];
      const bool sound = fault_ == ir::no_row;
      const std::uint64_t place = written_;
      written_ += kept;
      if (sound && frame_.sink != nullptr) frame_.sink->take(frame_.sink->state, columns, kept);
      turn_.store(first + chunk_rows_, std::memory_order_release);

      if (!sound) break;
      if (frame_.sink == nullptr) copy_out(columns, kept, place, streams(place + kept, first + count - frame_.first));
    }
    end_streaming();
  }

  schedule plan_;
  const ir::frame& frame_;
  std::size_t row_bytes_ = 0;
  std::size_t chunk_rows_ = 0;
  char* scratch_ = nullptr;
  std::atomic<std::size_t> workers_ = 0;
  alignas(cache_line) std::atomic<std::uint64_t> next_ = frame_.first;  ///< the first row that no thread has taken
  std::atomic<std::uint64_t> turn_ = frame_.first;  ///< the first row of the chunk whose thread owns what follows
  std::uint64_t written_ = 0;
  bits fault_ = ir::no_row;
};

/// Runs a loop that stores rows, and gives their number.
WEFT_OUTLINE inline std::uint64_t run_stores(const loop& code, bool filters, sources& from, const ir::frame& frame,
                                             bits* results) {
  if (filters || frame.sink != nullptr) return staged_store(code, from, frame).run(results);
  store_in_place(code, from, frame, results);
  return frame.rows - frame.first;
}
}  // namespace weft::detail::cpu::inline WEFT_BUILD
