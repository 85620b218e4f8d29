// Runs element-wise jobs on the CPU a block of rows at a time, so that what one leaves for the next is still in cache.
#pragma once

#include <weft/cpu/threads.hpp>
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
    std::vector<std::size_t> last_user(unstored.size()), seat(unstored.size(), none), busy_until;
    const auto index_of = [&](const elementwise::operand& each) {
      return static_cast<std::size_t>(std::find(unstored.begin(), unstored.end(), each.array->data) - unstored.begin());
    };
    for (std::size_t j = 0; j < jobs.size(); ++j)
      for (const elementwise::operand& each : jobs[j].operands) {
        if (each.type == nullptr) continue;
        if (each.is_own) widest_ = std::max(widest_, each.array->element_size);
        if (index_of(each) < unstored.size()) last_user[index_of(each)] = j;
      }
    for (std::size_t j = 0; j < jobs.size(); ++j)
      for (const elementwise::operand& each : jobs[j].operands) {
        const std::size_t which = each.type != nullptr ? index_of(each) : unstored.size();
        if (which < unstored.size() && seat[which] == none) {
          const auto is_free = [&](std::size_t last) { return last < j; };
          seat[which] = static_cast<std::size_t>(std::find_if(busy_until.begin(), busy_until.end(), is_free) -
                                                 busy_until.begin());
          busy_until.resize(std::max(busy_until.size(), seat[which] + 1));
          busy_until[seat[which]] = last_user[which];
        }
        places_.push_back({host_address(each), which < unstored.size() ? seat[which] : none, each.array->element_size,
                           each.is_own && each.type != nullptr && which == unstored.size()});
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
  /// Of the widest array. docs/runtime-performance.md has the measurement.
  static constexpr unsigned block_bytes = 16 << 10;

  struct place {
    void* address;
    std::size_t seat;
    unsigned element_size;
    bool is_streamed;  ///< from or to memory
  };

  [[nodiscard]] std::size_t seat_bytes() const { return std::size_t{block_rows_} * widest_; }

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
    const bits next = bits{first} + block_rows_, share = (block_rows_ - 1) / jobs_.size() + 1;
    for (std::size_t j = 0; j < jobs_.size(); ++j) {
      prefetch(next + j * share, std::min<bits>(next + (j + 1) * share, rows_));
      run_on_cpu(jobs_[j], first, std::min(block_rows_, rows_ - first), addresses);
      addresses += jobs_[j].operands.size();
    }
  }

  /// Memory would otherwise be idle while the jobs between the first and the last run.
  void prefetch(bits first, bits limit) const {
    for (const place& each : places_)
      for (bits at = first * each.element_size; each.is_streamed && at < limit * each.element_size; at += 64)
        WEFT_PREFETCH_FAR(static_cast<const char*>(each.address) + at);
  }

  std::span<const elementwise> jobs_;
  std::uint32_t rows_, block_rows_ = 0;
  unsigned widest_ = 1;
  unsigned turn_ = 1;          ///< the blocks that a thread takes at once
  std::vector<place> places_;  ///< of every operand of every job
  std::size_t seats_ = 0;
  char* scratch_ = nullptr;
  std::atomic<std::size_t> workers_ = 0;
  std::atomic<bits> next_ = 0;
  std::atomic<bool> has_thrown_ = false;
  std::exception_ptr thrown_;
};
}  // namespace weft::detail::graphs
