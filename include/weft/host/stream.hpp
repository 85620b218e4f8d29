// Runs a feed a few rows at a time, so that an operator finds them in the cache and no array holds them all.
#pragma once

#include <weft/cpu/loop.hpp>
#include <weft/host/parallel.hpp>
#include <weft/runtime/feed.hpp>

namespace weft::detail::host::inline WEFT_BUILD {
class stream {
 public:
  explicit stream(const feed& source) : source_(source) {
    for (const array_ref& each : source.arrays) {
      if (each.backing != nullptr) each.backing->to_host();
      arrays_.push_back(each.size == 0 ? &nothing : each.data);
    }
    from_ = {source.scalars.data(), nullptr, arrays_.data(), source.rows};
    if (source.what == nullptr) return;
    uniforms_.resize(source.what->code.size());
    cpu::compute_uniforms(source.what->code, from_.scalars, uniforms_.data());
    from_.uniforms = uniforms_.data();
  }

  /// What the feed's table, and a monoid that came from the same one, read.
  [[nodiscard]] const cpu::sources& sources() const { return from_; }

  /// Whether a row before this one is known to fault.
  [[nodiscard]] bool has_failed_by(std::uint64_t row) const { return fault_.load(std::memory_order_relaxed) < row; }

  void raise_fault() const {
    const bits results[] = {fault_};
    if (results[0] != ir::no_row)
      detail::raise_fault({*source_.what, source_.rows, source_.scalars, source_.arrays}, results);
  }

  /// One thread's view of it.
  class reader {
   public:
    reader(stream& rows, std::size_t most)
        : rows_(rows),
          stride_((most + 2 * cpu::widest_step) * sizeof(bits)),
          room_(rows.source_.what != nullptr ? stride_ * rows.source_.loop->output_sizes.size() : 0) {}

    const void* columns[ir::most_outputs] = {};

    /// Points `columns` at what is kept of at most `most` rows, and gives its length. It is 0 if one of them faults.
    std::size_t read(std::uint64_t first, std::size_t count) {
      const feed& source = rows_.source_;
      void* outputs[ir::most_outputs];
      for (std::size_t i = 0; const ir::origin& each : source.columns)
        columns[i++] = each.is_computed
                           ? outputs[each.index] = static_cast<char*>(room_.get()) + each.index * stride_
                           : static_cast<const char*>(rows_.arrays_[each.index]) + first * size_of(each.type);
      if (source.what == nullptr) return count;

      const cpu::schedule plan(*source.loop, rows_.from_);
      std::size_t kept = 0;
      for (std::size_t done = 0; done < count; done += source.loop->chunk_rows) {
        bits results[ir::most_results];
        kept += plan.chunk(first + done, std::min(count - done, source.loop->chunk_rows), outputs, kept, results);
        if (!plan.halted(results)) continue;
        for (bits known = rows_.fault_; results[0] < known && !rows_.fault_.compare_exchange_weak(known, results[0]);) {
        }
        return 0;
      }
      return kept;
    }

    [[nodiscard]] const bits* words(std::size_t column) const { return static_cast<const bits*>(columns[column]); }

   private:
    stream& rows_;
    std::size_t stride_;
    cpu::scratch_area room_;
  };

  /// The most in a batch: few enough that four columns, and those that they come from, stay in the first-level cache.
  static constexpr std::size_t batch_rows = 256;

  /// Calls `take(reader, first row, rows kept)` for each batch, while that gives true and no row has faulted.
  void each_batch(std::uint64_t first, std::uint64_t last,
                  const callback<bool(const reader&, std::uint64_t, std::size_t)>& take) {
    // On a Zen 3, half a batch took 8% less time with six columns, and 7% more with two.
    const std::size_t step = source_.columns.size() > 4 ? batch_rows / 2 : batch_rows;
    reader batch(*this, step);
    for (; first < last && !has_failed_by(first); first += step)
      if (!take(batch, first, batch.read(first, std::min<std::uint64_t>(step, last - first)))) return;
  }

 private:
  static constexpr bits nothing = 0;

  const feed& source_;
  std::vector<const void*> arrays_;
  std::vector<bits> uniforms_;
  cpu::sources from_;
  std::atomic<bits> fault_ = ir::no_row;
};
}  // namespace weft::detail::host::inline WEFT_BUILD
