// Runs element-wise jobs on the CPU a block of rows at a time, so that what one leaves for the next is still in cache.
#pragma once

#include <weft/cpu/stores.hpp>
#include <weft/runtime/elementwise.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

namespace weft::detail::graphs {
/// Every thread reads it at every job, so it belongs on the heap, away from the frames that its maker keeps writing.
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
        if (found == unstored.end()) {
          note_stored(own, each.written && streams_.back());
          continue;
        }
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
    is_large_ = bits{rows_} * places_.size() * widest_ >= cpu::settings().parallel_work;
    const unsigned block_bytes = is_large_ ? near_block_bytes : long_block_bytes;
    block_rows_ = std::min(std::max(std::bit_floor(block_bytes / widest_), 64U), std::bit_ceil(std::max(rows_, 64U)));
    prefetched_rows_ = (block_rows_ - 1) / std::max<std::size_t>(jobs.size() - 1, 1) + 1;
  }

  void operator()() {
    const unsigned blocks = (rows_ - 1) / block_rows_ + 1;
    const unsigned threads = is_large_ ? std::min(cpu::thread_pool::instance().size(), blocks) : 1;
    turn_ = std::clamp(blocks / (8 * threads), 1U, 512U);
    const std::size_t address_bytes = (places_.size() * sizeof(void*) / cpu::cache_line + 1) * cpu::cache_line;
    room_bytes_ = seats_ * seat_bytes() + address_bytes + (threads > 1 ? gap_bytes : 0);
    const memory_pool::lease scratch = take_host_block(threads, room_bytes_, false);
    scratch_ = static_cast<char*>(scratch->host_address);
    bring_to_host();
    if (threads == 1) work();
    else cpu::thread_pool::instance().run(threads, [](void* self) { static_cast<block_run*>(self)->work(); }, this);
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;
  /// Of the widest array. On a Zen 3, eight light jobs out of cache took 19, 14 and 12 ms with blocks of 64, 16 and
  /// 8 KiB, two of which stay in the first-level cache. With 4 KiB they took longer again, as a call costs 50 ns.
  static constexpr unsigned near_block_bytes = 8 << 10;
  /// For few rows, so that a heavy job has enough to share among threads itself.
  static constexpr unsigned long_block_bytes = 64 << 10;
  /// After a thread's room, since its loops and the processor prefetch past its end. To take those lines from the next
  /// thread made a run up to twice as long. A Zen 3 still lost a fifth with 8 KiB, and gained no more with 1 MiB.
  static constexpr unsigned gap_bytes = 64 << 10;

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

  /// For an array that has memory of its own. No block may share a line of a streamed one with the next.
  void note_stored(const place& array, bool is_streamed) {
    const auto is_same = [&](const place& each) { return each.address == array.address; };
    if (is_streamed) lead_ = reinterpret_cast<std::uintptr_t>(array.address) % cpu::cache_line / array.element_size;
    else if (std::none_of(fetched_.begin(), fetched_.end(), is_same)) fetched_.push_back(array);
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
      char* const own = scratch_ + workers_++ * room_bytes_;
      auto* const addresses = reinterpret_cast<void**>(own + seats_ * seat_bytes());
      const bits step = bits{turn_} * block_rows_, end = lead_ + rows_;
      for (bits start = next_.fetch_add(step); start < end; start = next_.fetch_add(step))
        for (bits block = start; block < std::min(start + step, end); block += block_rows_)
          run_block(static_cast<std::uint32_t>(std::max(block, lead_) - lead_),
                    static_cast<std::uint32_t>(std::min(block + block_rows_, end) - lead_), own, addresses);
    } catch (...) {
      if (!has_thrown_.exchange(true)) thrown_ = std::current_exception();
    }
    cpu::end_streaming();
  }

  void run_block(std::uint32_t first, std::uint32_t limit, const char* own, void** addresses) const {
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const place& each = places_[i];
      addresses[i] = each.address;
      if (each.seat == none) continue;
      const bits row_0 =
          reinterpret_cast<std::uintptr_t>(own + each.seat * seat_bytes()) - bits{first} * each.element_size;
      addresses[i] = reinterpret_cast<void*>(row_0);  // NOLINT(performance-no-int-to-ptr): it lies outside the scratch
    }
    for (std::size_t j = 0; j < jobs_.size(); addresses += jobs_[j++].operands.size()) {
      if (is_large_ && j != 0) prefetch(limit + (j - 1) * prefetched_rows_);
      run_on_cpu(jobs_[j], first, limit - first, addresses, streams_[j]);
    }
  }

  /// Each job but the first asks for a share of the next block, which arrives while it computes. A larger share than
  /// the processor has room to wait for would stall it. GCC drops a call that only prefetches, unless it is inlined.
  WEFT_INLINE void prefetch(bits first) const {
    for (const place& each : fetched_) {
      const bits start = reinterpret_cast<std::uintptr_t>(each.address) + first * each.element_size;
      for (bits done = 0; done < prefetched_rows_ * each.element_size; done += cpu::cache_line)
        WEFT_PREFETCH_FAR(reinterpret_cast<const void*>(start + done));  // NOLINT(performance-no-int-to-ptr)
    }
  }

  std::span<const elementwise> jobs_;
  std::uint32_t rows_, block_rows_ = 0;
  bits lead_ = 0;  ///< the rows that the first block lacks
  bits prefetched_rows_ = 0;
  bool is_large_ = false;
  unsigned widest_ = 1;
  unsigned turn_ = 1;           ///< the blocks that a thread takes at once
  std::vector<place> places_;   ///< of every operand of every job
  std::vector<place> fetched_;  ///< the arrays that come through the cache, row by row
  std::vector<bool> streams_;   ///< by job
  std::size_t seats_ = 0;
  std::size_t room_bytes_ = 0;  ///< of each thread, for its seats and its operands' addresses
  char* scratch_ = nullptr;
  std::atomic<std::size_t> workers_ = 0;
  std::atomic<bits> next_ = 0;
  std::atomic<bool> has_thrown_ = false;
  std::exception_ptr thrown_;
};
}  // namespace weft::detail::graphs
