// Runs element-wise jobs on the CPU a block of rows at a time, so that what one leaves for the next is still in cache.
#pragma once

#include <weft/cpu/stores.hpp>
#include <weft/runtime/elementwise.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

namespace weft::detail::graphs {
class block_run {
 public:
  /// The arrays that start at one of `unstored` exist only as a block for each thread.
  block_run(std::span<const elementwise> jobs, std::span<const void* const> unstored)
      : jobs_(jobs), rows_(jobs[0].rows) {
    cpu::settings();  // a bad one must throw before an array's copy on a device is given up
    std::vector<std::size_t> seat_of(unstored.size(), none), busy_until;
    for (std::size_t j = 0; j < jobs.size(); ++j) {
      const auto is_far = [&](const elementwise::operand& each) {
        return !each.written || leaves_cache(each, unstored);
      };
      streams_.push_back(std::all_of(jobs[j].operands.begin(), jobs[j].operands.end(), is_far));
      for (const elementwise::operand& each : jobs[j].operands) {
        place& own = places_.emplace_back(place{host_address(each), none, each.array->element_size});
        if (each.type == nullptr || !each.is_own) continue;
        widest_ = std::max(widest_, own.element_size);
        const auto found = std::find(unstored.begin(), unstored.end(), each.array->data);
        if (found == unstored.end()) continue;
        std::size_t& seat = seat_of[static_cast<std::size_t>(found - unstored.begin())];
        if (seat == none) {
          for (seat = 0; seat < busy_until.size() && busy_until[seat] >= j;) ++seat;
          busy_until.resize(std::max(busy_until.size(), seat + 1));
          busy_until[seat] = last_user_of(each);
        }
        own.seat = seat;
      }
    }
    seats_ = busy_until.size();
    block_rows_ = std::min(std::max(std::bit_floor(block_bytes / widest_), 64U), std::bit_ceil(std::max(rows_, 64U)));
  }

  void operator()() {
    const unsigned blocks = (rows_ - 1) / block_rows_ + 1;
    const bool is_shared = bits{rows_} * places_.size() * widest_ >= cpu::settings().parallel_work;
    const unsigned threads = is_shared ? std::min(cpu::thread_pool::instance().size(), blocks) : 1;
    turn_ = std::clamp(blocks / (8 * threads), 1U, 64U);
    const memory_pool::lease scratch = take_host_block(threads * seats_, seat_bytes(), false);
    scratch_ = static_cast<char*>(scratch->host_address);
    bring_to_host();
    if (threads == 1) work();
    else cpu::thread_pool::instance().run(threads, [](void* self) { static_cast<block_run*>(self)->work(); }, this);
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;
  /// Of the widest array. On a Zen 3, blocks for the first-level cache took 1.4 times as long, for their many calls,
  /// and those from 64 to 256 KiB were level. Prefetching the next block gained nothing.
  static constexpr unsigned block_bytes = 64 << 10;

  struct place {
    void* address;
    std::size_t seat;
    unsigned element_size;
  };

  [[nodiscard]] std::size_t seat_bytes() const { return std::size_t{block_rows_} * widest_; }

  [[nodiscard]] std::size_t last_user_of(const elementwise::operand& operand) const {
    const auto is_same = [&](const elementwise::operand& each) {
      return each.type != nullptr && each.array->data == operand.array->data;
    };
    std::size_t last = jobs_.size() - 1;
    while (std::none_of(jobs_[last].operands.begin(), jobs_[last].operands.end(), is_same)) --last;
    return last;
  }

  /// Whether an output is large, and nothing else here touches it.
  [[nodiscard]] bool leaves_cache(const elementwise::operand& output, std::span<const void* const> unstored) const {
    for (const elementwise& job : jobs_)
      for (const elementwise::operand& each : job.operands)
        if (&each != &output && each.array->data == output.array->data) return false;
    return output.replaced && bits{rows_} * output.array->element_size >= cpu::streaming_bytes &&
           std::find(unstored.begin(), unstored.end(), output.array->data) == unstored.end();
  }

  void bring_to_host() const {
    const place* next = places_.data();
    for (const elementwise& job : jobs_) {
      for (const elementwise::operand& each : job.operands)
        if (next++->seat == none && each.read && each.array->backing != nullptr) each.array->backing->to_host();
      next -= job.operands.size();
      for (const elementwise::operand& each : job.operands)
        if (next++->seat == none && each.written) writable(*each.array, each.replaced ? rows_ : 0);
    }
  }

  /// Passes on what an external function throws.
  void work() {
    try {
      char* const own = scratch_ + workers_++ * seats_ * seat_bytes();
      std::vector<void*> addresses(places_.size());
      const bits step = bits{turn_} * block_rows_;
      for (bits start = next_.fetch_add(step); start < rows_; start = next_.fetch_add(step))
        for (bits first = start; first < std::min<bits>(start + step, rows_); first += block_rows_)
          run_block(static_cast<std::uint32_t>(first), own, addresses.data());
    } catch (...) {
      if (!has_thrown_.exchange(true)) thrown_ = std::current_exception();
    }
  }

  void run_block(std::uint32_t first, const char* own, void** addresses) const {
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const place& each = places_[i];
      addresses[i] = each.address;
      if (each.seat == none) continue;
      const bits row_0 =
          reinterpret_cast<std::uintptr_t>(own + each.seat * seat_bytes()) - bits{first} * each.element_size;
      addresses[i] = reinterpret_cast<void*>(row_0);  // NOLINT(performance-no-int-to-ptr): it lies outside the scratch
    }
    for (std::size_t j = 0; j < jobs_.size(); addresses += jobs_[j++].operands.size())
      run_on_cpu(jobs_[j], first, std::min(block_rows_, rows_ - first), addresses, streams_[j]);
  }

  std::span<const elementwise> jobs_;
  std::uint32_t rows_, block_rows_ = 0;
  unsigned widest_ = 1;
  unsigned turn_ = 1;          ///< the blocks that a thread takes at once
  std::vector<place> places_;  ///< of every operand of every job
  std::vector<bool> streams_;  ///< by job
  std::size_t seats_ = 0;
  char* scratch_ = nullptr;
  std::atomic<std::size_t> workers_ = 0;
  std::atomic<bits> next_ = 0;
  std::atomic<bool> has_thrown_ = false;
  std::exception_ptr thrown_;
};
}  // namespace weft::detail::graphs
