// Divides a run's rows into chunks and shares them among threads. Results merge in a tree whose shape depends on the
// number of rows alone, so neither the thread count nor the vector width changes a bit of them.
#pragma once

#include <weft/core/cpu_settings.hpp>
#include <weft/cpu/sweep.hpp>
#include <weft/cpu/threads.hpp>
#include <weft/ir/frame.hpp>

#include <atomic>
#include <bit>
#include <new>

namespace weft::detail::cpu {
/// A table's loops, and what it takes to call them.
struct loop {
  struct entry {
    sweep_function whole;   ///< for a multiple of `step_rows`
    sweep_function ragged;  ///< for any number
  };
  entry levels[std::size(instruction_sets)];
  merge_function merge;
  std::size_t results;
  std::size_t halting_position;
  std::size_t step_rows;  ///< a power of two
  std::size_t chunk_rows;
  std::size_t row_cost;
  std::span<const unsigned> output_sizes;
};

/// Uninitialised memory that starts on a cache line. Each kind of `std::unique_ptr` costs every file about 10 ms.
class scratch_area {
 public:
  explicit scratch_area(std::size_t bytes) : start_(::operator new(bytes + cache_line)) {}
  ~scratch_area() { ::operator delete(start_); }
  scratch_area(const scratch_area&) = delete;
  scratch_area& operator=(const scratch_area&) = delete;

  [[nodiscard]] void* get() const {
    return static_cast<char*>(start_) + (cache_line - reinterpret_cast<std::uintptr_t>(start_) % cache_line);
  }

 private:
  void* start_;
};

inline namespace WEFT_BUILD {
/// Merges `count` sets of `size` results, pairwise, into the first.
inline void merge_all(merge_function merge, const sources& from, bits* sets, std::size_t count, std::size_t size) {
  for (std::size_t stride = 1; stride < count; stride *= 2)
    for (std::size_t i = 0; i + stride < count; i += 2 * stride)
      merge(from, sets + i * size, sets + (i + stride) * size);
}

/// One run of a loop.
class schedule {
 public:
  schedule(const loop& code, const sources& from) : code_(code), from_(from) {}

  [[nodiscard]] const loop& code() const { return code_; }
  [[nodiscard]] bool halted(const bits* results) const { return results[code_.halting_position] != ir::no_row; }

  [[nodiscard]] unsigned threads_for(std::uint64_t rows, std::uint64_t pieces) const {
    if (pieces < 2 || rows < settings().parallel_work / code_.row_cost) return 1;
    const unsigned threads = thread_pool::instance().size();
    return pieces < threads ? static_cast<unsigned>(pieces) : threads;
  }

  /// Runs at most `chunk_rows` rows, which are stored from row `place` of `outputs`. Gives the rows stored.
  std::size_t chunk(std::uint64_t first, std::size_t count, void* const* outputs, std::uint64_t place,
                    bits* results) const {
    const std::size_t whole = count & ~(code_.step_rows - 1);
    if (whole == 0 || whole == count)
      return call(whole == 0 ? entry_.ragged : entry_.whole, first, count, outputs, place, results);
    std::size_t written = call(entry_.whole, first, whole, outputs, place, results);
    if (halted(results)) return written;
    bits rest[ir::most_results];
    written += call(entry_.ragged, first + whole, count - whole, outputs, place + written, rest);
    code_.merge(from_, results, rest);
    return written;
  }

  /// Runs rows that are stored, if at all, at their own places.
  void run(std::uint64_t first, std::uint64_t count, void* const* outputs, bits* results) const {
    if (count <= code_.chunk_rows) chunk(first, count, outputs, first, results);
    else run_chunks(first, count, outputs, results);
  }

 private:
  std::size_t call(sweep_function sweep, std::uint64_t first, std::size_t count, void* const* outputs,
                   std::uint64_t place, bits* results) const {
    void* moved[ir::most_outputs];
    for (std::size_t i = 0; i < code_.output_sizes.size(); ++i)
      moved[i] = static_cast<char*>(outputs[i]) + place * code_.output_sizes[i];
    return sweep(from_, first, count, moved, results);
  }

  /// Gives up once `last_needed` falls below the rows that are left; `results` are then of the rows before.
  WEFT_OUTLINE void tree(std::uint64_t first, std::uint64_t count, void* const* outputs, bits* results,
                         const std::atomic<std::uint64_t>& last_needed) const {
    if (count <= code_.chunk_rows) {
      chunk(first, count, outputs, first, results);
      return;
    }
    const std::uint64_t half = std::bit_floor(count - 1);
    sources leading = from_;
    leading.followed = true;
    schedule(code_, leading).tree(first, half, outputs, results, last_needed);
    if (halted(results) || last_needed.load(std::memory_order_relaxed) < first) return;
    bits rest[ir::most_results];
    tree(first + half, count - half, outputs, rest, last_needed);
    code_.merge(from_, results, rest);
  }

  /// Threads take subtrees of a power of two of rows, in order, so the merges are those that `tree` would make.
  WEFT_OUTLINE void run_chunks(std::uint64_t first, std::uint64_t count, void* const* outputs, bits* results) const {
    constexpr std::uint64_t most_pieces = 512;  // enough to even out the load, and a bound on the memory
    struct shared {
      const schedule& self;
      std::uint64_t first, count, piece_rows;
      void* const* outputs;
      bits* partial = nullptr;
      std::atomic<std::uint64_t> next = 0;
      std::atomic<std::uint64_t> last_needed = ir::no_row;
    } work{*this, first, count, code_.chunk_rows, outputs};
    while (work.piece_rows <= (count - 1) / most_pieces) work.piece_rows *= 2;
    std::uint64_t pieces = (count - 1) / work.piece_rows + 1;
    const unsigned threads = threads_for(count, pieces);
    if (threads == 1) {
      tree(first, count, outputs, results, work.last_needed);
      return;
    }

    const scratch_area room(most_pieces * code_.results * sizeof(bits));
    work.partial = static_cast<bits*>(room.get());
    thread_pool::instance().run(
        threads,
        [](void* state) {
          auto& [self, start, rows, piece_rows, targets, partials, next, last_needed] = *static_cast<shared*>(state);
          const ieee_mode mode;
          for (std::uint64_t piece = next++; piece <= (rows - 1) / piece_rows; piece = next++) {
            const std::uint64_t done = piece * piece_rows;
            if (last_needed < start + done) return;
            bits* const own = partials + piece * self.code_.results;
            self.tree(start + done, rows - done < piece_rows ? rows - done : piece_rows, targets, own, last_needed);
            if (!self.halted(own)) continue;
            std::uint64_t known = last_needed;
            while (start + done < known && !last_needed.compare_exchange_weak(known, start + done)) {
            }
          }
        },
        &work);

    if (work.last_needed != ir::no_row) pieces = (work.last_needed - first) / work.piece_rows + 1;
    merge_all(code_.merge, from_, work.partial, pieces, code_.results);
    std::memcpy(results, work.partial, code_.results * sizeof(bits));
  }

  const loop& code_;
  const sources& from_;
  loop::entry entry_ = code_.levels[settings().level.load(std::memory_order_relaxed)];
};
}  // namespace WEFT_BUILD
}  // namespace weft::detail::cpu
