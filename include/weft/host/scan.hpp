// A scan in one pass over memory. Each thread takes the next chunk, and learns the state before it from the thread that
// took the one before. If it must wait for that, it first finds its own chunk's total, so that the next need not.
#pragma once

#include <weft/host/monoid.hpp>
#include <weft/host/stream.hpp>

#include <array>
#include <cmath>
#include <thread>

namespace weft::detail::host::inline WEFT_BUILD {
/// The `scan` of a sum of `T`.
template <class T>
bits scan_sums(monoid_context& /*context*/, const cpu::scan_block& block) {
#if WEFT_AVX_TARGETS
  if (const unsigned level = cpu::settings().level; level != 0)
    return level == 1 ? cpu::avx2::running_sums<T>(block) : cpu::avx512::running_sums<T>(block);
#endif
  return cpu::baseline::running_sums<T>(block);
}

class chained_scan {
 public:
  /// As `operators::scan`, but it takes the rows as they are computed.
  static void run(const feed& source, const monoid_loops& loops, bool inclusive, const relation& output) {
    chained_scan scan(source, loops, inclusive, output.columns[0], output.rows);
    const unsigned threads =
        source.rows < 8 * chunk_rows && cpu::settings().parallel_work != 0 ? 1 : threads_for(source.rows);
    scan.ahead_ = threads == 1 ? 2048 : threads * chunk_rows;
    on_threads(threads, [&] { scan.work(threads == 1); });
    scan.rows_.raise_fault();
    scan.context_.raise_fault();
  }

 private:
  /// These fix the order of a float scan. A sum of doubles keeps its rounding errors from one block to the next.
  static constexpr std::size_t chunk_rows = 16384, careful_block_rows = 256;

  using state = std::array<bits, 2>;

  chained_scan(const feed& source, const monoid_loops& loops, bool inclusive, const array_ref& output,
               std::uint64_t kept)
      : source_(source),
        loops_(loops),
        inclusive_(inclusive),
        output_(static_cast<char*>(writable(output, kept))),
        output_size_(output.element_size),
        streams_(kept * output_size_ >= cpu::streaming_bytes &&
                 std::none_of(source.arrays.begin(), source.arrays.end(),
                              [&](const array_ref& each) { return overlap(each, output); })) {
    loops.start(context_, none_.data());
    before_ = none_;
  }

  [[nodiscard]] state merged(state earlier, const state& later) {
    loops_.merge(context_, earlier.data(), later.data());
    return earlier;
  }

  [[nodiscard]] bits settled(const state& sum) const {
    const double lost = from_bits<double>(sum[1]);
    return loops_.words == 1 || !std::isfinite(lost) ? sum[0] : to_bits(from_bits<double>(sum[0]) + lost);
  }

  /// Gives the state of a chunk, and stores its results if `output` is set.
  state sweep(const void* input, std::size_t count, const state& before, char* output) {
    const std::size_t block_rows = loops_.words == 1 ? chunk_rows : careful_block_rows;
    state total = none_;
    for (std::size_t done = 0; done < count; done += block_rows) {
      const std::size_t rows = std::min(block_rows, count - done);
      char* const target = output == nullptr ? nullptr : output + done * output_size_;
      const bits offset = output == nullptr ? 0 : settled(merged(before, total));
      const char* const first = static_cast<const char*>(input) + done * size_of(source_.columns[0].type);
      const bits sum = loops_.scan(context_, {first, rows, offset, target, inclusive_, streams_, ahead_});
      total = merged(total, {sum, 0});
    }
    return total;
  }

  void work(bool is_alone) {
    stream::reader chunk(rows_, std::min<std::uint64_t>(chunk_rows, source_.rows));
    for (std::uint64_t first = next_.fetch_add(chunk_rows); first < source_.rows; first = next_.fetch_add(chunk_rows)) {
      const std::size_t kept =
          rows_.has_failed_by(first) ? 0 : chunk.read(first, std::min<std::uint64_t>(chunk_rows, source_.rows - first));
      const state total = is_alone ? sweep(chunk.columns[0], kept, before_, output_ + written_ * output_size_)
                                   : sweep(chunk.columns[0], kept, none_, nullptr);
      // The chunk before was taken by a thread that is running, so this wait ends.
      while (turn_.load(std::memory_order_acquire) != first) std::this_thread::yield();
      const state before = std::exchange(before_, merged(before_, total));
      const std::uint64_t place = std::exchange(written_, written_ + kept);
      turn_.store(first + chunk_rows, std::memory_order_release);
      // After a fault the rows are out of place, and could overwrite an input that is needed to explain it.
      if (!is_alone && !rows_.has_failed_by(first))
        sweep(chunk.columns[0], kept, before, output_ + place * output_size_);
    }
    if (streams_) hwy::FlushStream();
  }

  const feed& source_;
  const monoid_loops& loops_;
  stream rows_{source_};
  monoid_context context_{rows_.sources()};
  bool inclusive_;
  char* output_;
  std::size_t output_size_;
  bool streams_;
  std::size_t ahead_ = 0;
  state none_{};
  alignas(cpu::cache_line) std::atomic<std::uint64_t> next_ = 0;  ///< the first row that no thread has taken
  std::atomic<std::uint64_t> turn_ = 0;  ///< the first row of the chunk whose thread owns what follows
  state before_{};
  std::uint64_t written_ = 0;
};
}  // namespace weft::detail::host::inline WEFT_BUILD
