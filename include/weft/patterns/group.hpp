// What the threads of a group do together: by warp shuffles where the machine has them, else in shared memory.
#pragma once

#include <weft/patterns/rows.hpp>

namespace weft::detail::patterns {
/// Every thread of the group must reach each call.
class thread_group {
 public:
  thread_group(row_kernel& kernel, const machine& target)
      : kernel_(kernel), size_(target.group_size), warp_(target.warp_size) {}

  void barrier() {
    if (size_ > 1) kernel_.into.leaf(opcode::barrier, scalar::boolean);
  }

  /// Shared memory for `reduce` (u64) or `scan` (u32), to be declared outside any block.
  value scratch(scalar type) {
    return size_ == 1 ? value{} : kernel_.into.leaf(opcode::shared, type, warp_ != 0 ? size_ / warp_ : size_);
  }

  /// All threads' values combined, in a fixed order. Only thread 0 is sure to get it.
  value reduce(value own, value scratch, std::invocable<value, value> auto combine) {
    if (size_ == 1) return own;
    const value thread = kernel_.thread;
    const auto fetch = [&](value index) { return from_word(own.type, ir::load(scratch, index)); };
    if (warp_ != 0) {
      const unsigned warps = size_ / warp_;
      for (unsigned step = warp_ / 2; step > 0; step /= 2) own = combine(own, shuffle(own, thread ^ step));
      ir::when(lane() == 0, [&] { ir::write(scratch, warp(), to_word(own)); });
      barrier();
      own = fetch(thread & (warps - 1));
      for (unsigned step = warps / 2; step > 0; step /= 2) own = combine(own, shuffle(own, thread ^ step));
    } else {
      ir::write(scratch, thread, to_word(own));
      barrier();
      for (unsigned step = size_ / 2; step > 0; step /= 2) {
        ir::when(thread < step, [&] {
          const value low = fetch(thread);
          ir::write(scratch, thread, to_word(combine(low, fetch(thread + step))));
        });
        barrier();
      }
      own = fetch(kernel_.number(0));
    }
    barrier();
    return own;
  }

  struct prefix {
    value before;  ///< the sum over lower threads
    value total;
  };

  /// Sums counts across the group. A barrier must come before `scratch` is used again.
  prefix scan(value count, value scratch) {
    const value zero = kernel_.number(0);
    if (size_ == 1) return {zero, count};
    const value thread = kernel_.thread;
    value sum = count;
    if (warp_ == 0) {
      for (unsigned step = 1;; step *= 2) {
        ir::write(scratch, thread, sum);
        barrier();
        if (step == size_) return {sum - count, ir::load(scratch, kernel_.number(size_ - 1))};
        sum = sum + ir::select(thread >= step, ir::load(scratch, (thread - step) & (size_ - 1)), 0);
        barrier();
      }
    }
    for (unsigned step = 1; step < warp_; step *= 2)
      sum = sum + ir::select(lane() >= step, shuffle(sum, thread - step), 0);
    ir::when(lane() == warp_ - 1, [&] { ir::write(scratch, warp(), sum); });
    barrier();
    prefix sums{sum - count, zero};
    for (unsigned other = 0; other < size_ / warp_; ++other) {
      const value theirs = ir::load(scratch, kernel_.number(other));
      sums = {sums.before + ir::select(warp() > other, theirs, 0), sums.total + theirs};
    }
    return sums;
  }

 private:
  [[nodiscard]] value lane() const { return kernel_.thread & (warp_ - 1); }
  [[nodiscard]] value warp() const { return kernel_.thread >> std::countr_zero(warp_); }

  value shuffle(value own, value thread) {
    const value whole = size_of(own.type) < 4 ? ir::convert(scalar::i32, own) : own;
    return ir::convert(own.type, kernel_.into.emit(opcode::shuffle, whole.type, whole, thread & (warp_ - 1)));
  }

  row_kernel& kernel_;
  unsigned size_;
  unsigned warp_;
};
}  // namespace weft::detail::patterns
