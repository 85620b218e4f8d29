// Divides a launch's threads into boxes, and shares those among oneTBB's threads.
#pragma once

#include <weft/core/cpu_settings.hpp>
#include <weft/cpu/box.hpp>
#include <weft/cpu/stores.hpp>
#include <weft/cpu/threads.hpp>
#include <weft/ir/passes/array_use.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

namespace weft::detail::cpu {
/// A kernel's loops, and what it takes to call them.
struct kernel_loops {
  kernel_loop levels[std::size(instruction_sets)] = {};
  interior_loop interiors[std::size(instruction_sets)] = {};  ///< where there is one
  bool grouped;
  std::size_t shared_bytes;  ///< of its fixed arrays
  std::size_t local_bytes;   ///< for one thread
  std::size_t thread_cost;
};

inline namespace WEFT_BUILD {
class launch_schedule {
 public:
  launch_schedule(const kernel_loops& code, const ir::launch_frame& frame) : code_(code), frame_(frame) {
    const bits threads = bits{width_} * frame.grid[1] * frame.grid[2];
    workers_ = threads < settings().parallel_work / code.thread_cost ? 1 : thread_pool::instance().size();
    if (code.grouped) {
      size_ = frame.group;
    } else {
      const bits even = workers_ == 1 ? longest_box : threads / (bits{workers_} * shares);
      size_ = {static_cast<std::uint32_t>(std::clamp<bits>(std::bit_floor(even), 64, longest_box)), 1, 1};
      align_stores();
    }
    for (std::size_t d = 0; d < 3; ++d) counts_[d] = ((d == 0 ? lead_ + width_ : frame.grid[d]) - 1) / size_[d] + 1;
    boxes_ = bits{counts_[0]} * counts_[1] * counts_[2];
    workers_ = static_cast<unsigned>(std::min<bits>(workers_, boxes_));
    if (workers_ > 1) batch_ = std::clamp<bits>(boxes_ / (bits{workers_} * shares), 1, 256);
  }

  /// Passes on what an external function throws.
  ir::thread_fault run() {
    if (workers_ == 1) work();
    else thread_pool::instance().run(workers_, [](void* self) { static_cast<launch_schedule*>(self)->work(); }, this);
    if (thrown_) std::rethrow_exception(thrown_);
    return fault_;
  }

 private:
  static constexpr bits longest_box = 1 << 16;
  /// The pieces for each worker: enough to even out threads whose loops differ in length.
  static constexpr bits shares = 64;

  /// Shortens the first box, so that no later store to the array that is replaced straddles two cache lines.
  void align_stores() {
    if (frame_.replaced == nullptr || width_ < 4 * widest_step) return;
    const auto start = reinterpret_cast<std::uintptr_t>(frame_.replaced) + bits{frame_.first} * frame_.replaced_size;
    const auto head = (0 - start) % cache_line / frame_.replaced_size;
    lead_ = head == 0 ? 0 : size_[0] - static_cast<std::uint32_t>(head);
    streaming_ = frame_.only_replaces && bits{frame_.grid[0]} * frame_.replaced_size >= streaming_bytes;
  }

  void work() {
    const bool fences = streaming_ && (frame_.count == 0 || workers_ > 1);  // see end_streaming
    box threads{.frame = &frame_, .streaming = streaming_, .fences = fences, .fault = {}};
    try {
      const ieee_mode mode;
      const std::vector<line> room = lay_out(threads);
      if (workers_ == 1) run_boxes(threads, 0, boxes_);
      else
        for (bits first = next_.fetch_add(batch_); first < boxes_; first = next_.fetch_add(batch_))
          if (!run_boxes(threads, first, std::min(first + batch_, boxes_))) break;
    } catch (...) {
      const std::lock_guard lock(mutex_);
      thrown_ = std::current_exception();
      lowest_fault_ = 0;
    }
  }

  struct alignas(cache_line) line {
    char bytes[cache_line];
  };

  std::vector<line> lay_out(box& threads) const {
    const std::size_t vectors = loop_.kept_bytes == 0 ? 1 : ((size_[0] - 1) / loop_.lanes + 1) * size_[1] * size_[2];
    const auto lines = [](std::size_t bytes) { return (bytes + cache_line - 1) / cache_line; };
    const std::size_t shared = lines(code_.shared_bytes + frame_.sized_shared_bytes);
    const std::size_t local = lines(vectors * std::max(loop_.lanes, code_.interiors[level_].lanes) * code_.local_bytes);
    std::vector<line> room(shared + local + lines(vectors * loop_.kept_bytes));
    threads.shared = reinterpret_cast<char*>(room.data());
    threads.local = reinterpret_cast<char*>(room.data() + shared);
    threads.kept = reinterpret_cast<char*>(room.data() + shared + local);
    return room;
  }

  /// Boxes come in the order of their lowest threads. False once all that are left are past a fault.
  bool run_boxes(box& threads, bits first, bits last) {
    ir::extents& at = threads.group;
    at = {static_cast<std::uint32_t>(first % counts_[0]), static_cast<std::uint32_t>(first / counts_[0] % counts_[1]),
          static_cast<std::uint32_t>(first / counts_[0] / counts_[1])};
    for (; first < last; ++first) {
      const std::uint32_t start = at[0] == 0 ? 0 : at[0] * size_[0] - lead_;
      threads.origin = {frame_.first + start, at[1] * size_[1], at[2] * size_[2]};
      threads.size = {std::min((at[0] + 1) * size_[0] - lead_, width_) - start, size_[1], size_[2]};
      const bits lowest =
          (bits{threads.origin[2]} * frame_.grid[1] + threads.origin[1]) * frame_.grid[0] + threads.origin[0];
      if (lowest > lowest_fault_.load(std::memory_order_relaxed)) return false;
      run_box(threads, level_ + 1);
      if (threads.fault.happened()) note(std::exchange(threads.fault, {}));
      for (std::size_t d = 0; d < 3 && ++at[d] == counts_[d]; ++d) at[d] = 0;
    }
    return true;
  }

  /// A level's interior leaves what does not fill its step to those below, and they leave it to the general loop.
  void run_box(box& threads, unsigned levels) const {
    const std::uint32_t origin = threads.origin[0], size = threads.size[0];
    while (levels > 0 && (code_.interiors[levels - 1].run == nullptr || code_.interiors[levels - 1].lanes > size))
      --levels;
    if (levels == 0) return loop_.run(threads);
    const stretch done = code_.interiors[levels - 1].run(threads);
    for (const auto [first, limit] : {stretch{0, done.first}, stretch{done.limit, size}}) {
      threads.origin[0] = origin + first, threads.size[0] = limit - first;
      if (first < limit) run_box(threads, levels - 1);
    }
  }

  WEFT_COLD void note(const ir::thread_fault& fault) {
    const std::lock_guard lock(mutex_);
    if (fault.thread >= lowest_fault_) return;
    fault_ = fault;
    lowest_fault_ = fault.thread;
  }

  const kernel_loops& code_;
  const ir::launch_frame& frame_;
  const std::uint32_t width_ = frame_.count != 0 ? frame_.count : frame_.grid[0];
  const unsigned level_ = settings().level.load(std::memory_order_relaxed);
  const kernel_loop loop_ = code_.levels[level_];
  unsigned workers_ = 1;
  ir::extents size_{}, counts_{};
  std::uint32_t lead_ = 0;  ///< the threads that a row's first box lacks
  bool streaming_ = false;
  bits boxes_ = 0, batch_ = 1;
  std::atomic<bits> next_ = 0;
  std::atomic<bits> lowest_fault_ = ir::no_row;
  std::mutex mutex_;
  ir::thread_fault fault_;
  std::exception_ptr thrown_;
};
}  // namespace WEFT_BUILD
}  // namespace weft::detail::cpu
