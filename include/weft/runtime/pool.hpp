// Keeps the blocks that one device has given, to lend them again.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace weft {
/// What a device's pool has done, and holds.
struct memory_statistics {
  std::uint64_t allocations = 0;      ///< The blocks that it had to ask the device for.
  std::uint64_t reuses = 0;           ///< The blocks that it had already.
  std::size_t bytes_in_use = 0;       ///< By buffers, graphs and running work.
  std::size_t peak_bytes_in_use = 0;  ///< Since the start, or the last `trim`.
  std::size_t idle_bytes = 0;         ///< Kept for later.
  std::size_t limit = SIZE_MAX;       ///< On the bytes in use and idle together.
};
}  // namespace weft

namespace weft::detail {
/// Blocks of different varieties count together, but none stands in for another.
/// A user's buffer and the like are `lasting`. One gets memory on a device in the middle of some work, and if it took a
/// block that had served for scratch, the next run of that work would need a new one.
enum class variety : std::uint8_t { usual, lasting, host_visible, device_pointer };

/// A block of a device's memory, aligned to 128 bytes or more. It may be destroyed on any thread, even after `main`.
class WEFT_SHARED allocation {
 public:
  virtual ~allocation() = default;

  /// Called when a pool takes it back.
  virtual void rest() {}

  void* host_address = nullptr;  ///< if the host can read and write it
  std::size_t pooled_bytes = 0;
  variety pooled_as = variety::usual;
  bool is_reused = false;
  allocation* next_set_aside = nullptr;
};

/// A pool's refusal. Work takes all its memory before it stores anything, so after this it can still run another way.
class WEFT_SHARED no_room : public error {
 public:
  using error::error;
};

/// Any thread may call any function. It outlives all that it lends.
class WEFT_SHARED memory_pool {
  struct returner {
    memory_pool* home;  ///< null for a block that is simply destroyed
    void operator()(allocation* block) const { home != nullptr ? home->put_back(block) : delete block; }
  };
  using blocks = std::vector<std::unique_ptr<allocation>>;

 public:
  using lease = std::unique_ptr<allocation, returner>;

  struct source {
    std::string name;
    std::size_t most_idle_bytes;
  };

  /// It throws a `weft::error` if there is no room.
  using supplier = callback<std::unique_ptr<allocation>(std::size_t)>;

  memory_pool(supplier obtain, callback<source()> describe)
      : obtain_(std::move(obtain)), describe_(std::move(describe)) {}

  static lease unpooled(std::unique_ptr<allocation> block) { return {block.release(), {nullptr}}; }

  /// At least `bytes`, which are more than none, with any contents.
  lease take(std::size_t bytes, variety wanted = variety::usual) { return take(bytes, wanted, obtain_); }

  WEFT_OUTLINE lease take(std::size_t bytes, variety wanted, const supplier& supply) {
    {
      blocks evicted;  // destroyed after the lock is given up
      const std::lock_guard lock(mutex_);
      if (most_idle_bytes_ == 0) most_idle_bytes_ = describe_().most_idle_bytes;
      idle_.reserve(most_idle_blocks + 1);  // so that taking a block back cannot fail
      if (allocation* const found = best_fit(bytes, wanted)) return lend(found, now_.reuses);
      if (bytes > now_.limit - std::min(now_.bytes_in_use + awaited_, now_.limit))
        throw no_room(concat("weft: out of memory on ", describe_().name, ": no room for ", bytes,
                             " bytes under the limit of ", now_.limit, ", with ", now_.bytes_in_use + awaited_,
                             " in use"));
      evicted.reserve(idle_.size());
      awaited_ += bytes;
      while (is_over()) evicted.push_back(oldest());
    }
    std::unique_ptr<allocation> made;
    try {
      made = obtain(bytes, supply);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      awaited_ -= bytes;
      throw;
    }
    made->pooled_bytes = bytes;
    made->pooled_as = wanted;
    const std::lock_guard lock(mutex_);
    awaited_ -= bytes;
    return lend(made.release(), now_.allocations);
  }

  /// Keeps a block for good, in use, because the device may never be done with it.
  void set_aside(lease block) {
    if (!block) return;
    const std::lock_guard lock(mutex_);
    block->next_set_aside = set_aside_;
    set_aside_ = block.release();
  }

  /// Frees every idle block.
  void trim() {
    free_while([&] { return !idle_.empty(); });
    const std::lock_guard lock(mutex_);
    now_.peak_bytes_in_use = now_.bytes_in_use;
  }

  void set_limit(std::size_t bytes) {
    free_while([&] { return now_.limit = bytes, is_over(); });
  }

  [[nodiscard]] memory_statistics statistics() const {
    const std::lock_guard lock(mutex_);
    return now_;
  }

  /// For a fork, whose child must not inherit a lock that another thread holds.
  std::mutex& mutex() { return mutex_; }

 private:
  static constexpr std::size_t most_idle_blocks = 1024;

  std::unique_ptr<allocation> obtain(std::size_t bytes, const supplier& supply) {
    for (bool is_retry = false;; is_retry = true) {
      try {
        return supply(bytes);
      } catch (const error& failure) {
        if (is_retry) throw no_room(failure.what());
      }
      free_while([&] { return !idle_.empty(); });
    }
  }

  /// The newest of the smallest that waste at most a fifth. Under a limit, waste could refuse what would have fitted.
  allocation* best_fit(std::size_t bytes, variety wanted) {
    const std::size_t slack = now_.limit == SIZE_MAX ? bytes / 4 : 0;
    auto best = idle_.end();
    for (auto at = idle_.end(); at != idle_.begin() && (best == idle_.end() || (*best)->pooled_bytes != bytes);) {
      const std::size_t size = (*--at)->pooled_bytes;
      if ((*at)->pooled_as != wanted) continue;
      if (size >= bytes && size - bytes <= slack && (best == idle_.end() || size < (*best)->pooled_bytes)) best = at;
    }
    if (best == idle_.end()) return nullptr;
    allocation* const found = best->release();
    idle_.erase(best);
    now_.idle_bytes -= found->pooled_bytes;
    found->is_reused = true;
    return found;
  }

  lease lend(allocation* block, std::uint64_t& count) {
    ++count;
    now_.bytes_in_use += block->pooled_bytes;
    now_.peak_bytes_in_use = std::max(now_.peak_bytes_in_use, now_.bytes_in_use);
    return {block, {this}};
  }

  WEFT_OUTLINE void put_back(allocation* block) {
    block->rest();
    free_while([&] {
      if (block != nullptr) {
        now_.bytes_in_use -= block->pooled_bytes;
        now_.idle_bytes += block->pooled_bytes;
        idle_.emplace_back(std::exchange(block, nullptr));
      }
      return is_over();
    });
  }

  [[nodiscard]] bool is_over() const {
    return !idle_.empty() && (idle_.size() > most_idle_blocks || now_.idle_bytes > most_idle_bytes_ ||
                              now_.idle_bytes + now_.bytes_in_use + awaited_ > now_.limit);
  }

  std::unique_ptr<allocation> oldest() {
    std::unique_ptr<allocation> block = std::move(idle_.front());
    idle_.erase(idle_.begin());
    now_.idle_bytes -= block->pooled_bytes;
    return block;
  }

  /// `holds` is called under the lock. A driver frees outside it, since that may wait for the device.
  void free_while(const auto& holds) {
    for (;;) {
      std::unique_ptr<allocation> freed;
      const std::lock_guard lock(mutex_);
      if (!holds()) return;
      freed = oldest();
    }
  }

  supplier obtain_;
  callback<source()> describe_;
  mutable std::mutex mutex_;
  blocks idle_;  ///< the oldest first
  allocation* set_aside_ = nullptr;
  memory_statistics now_;
  std::size_t awaited_ = 0;  ///< the bytes that the device is being asked for
  std::size_t most_idle_bytes_ = 0;
};
}  // namespace weft::detail
