// How a ring's threads wait: they spin at first, and then sleep until a bell rings.
#pragma once

#include <weft/core/platform.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

namespace weft::detail::rings {
inline constexpr std::uint64_t forever = UINT64_MAX;

/// A sleeper arms it, looks once more at what it waits for, and then sleeps. Whoever changes that, by a sequentially
/// consistent operation, rings it afterwards. Only a bell that is armed takes a lock.
class bell {
 public:
  void ring() {
    if (is_armed_) [[unlikely]]
      wake();
  }

  [[nodiscard]] std::uint64_t arm() {
    const std::lock_guard lock(mutex_);
    is_armed_ = true;
    return rings_;
  }

  /// Until it rings after the `arm` that gave `ticket`. It may end sooner.
  void sleep(std::uint64_t ticket, std::uint64_t nanoseconds = forever) {
    constexpr std::uint64_t hour = 3'600'000'000'000;  // so that the deadline cannot overflow
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, std::chrono::nanoseconds(std::min(nanoseconds, hour)), [&] { return rings_ != ticket; });
  }

 private:
  WEFT_OUTLINE void wake() {
    if (!is_armed_.exchange(false)) return;
    {
      const std::lock_guard lock(mutex_);
      ++rings_;
    }
    rung_.notify_all();
  }

  std::atomic<bool> is_armed_ = false;
  std::mutex mutex_;
  std::condition_variable rung_;
  std::uint64_t rings_ = 0;
};

/// The spinning part of a wait.
class patience {
 public:
  /// Several times what a sleep and a waking cost.
  static constexpr std::uint64_t nanoseconds = 200'000;

  /// Lets a moment pass. False once it is time to sleep.
  bool lasts() {
    if (is_fresh()) return ++spins_, spin_pause(), true;
    const std::uint64_t now = monotonic_nanoseconds();
    if (end_ == 0) end_ = now + nanoseconds;
    if (now >= end_ || now < crowded_until.load(std::memory_order_relaxed)) return false;
    std::this_thread::yield();  // what it waits for may need this core
    // A thread that yields to a busy one loses a whole time slice, where one that slept would have run when woken.
    if (const std::uint64_t after = monotonic_nanoseconds(); after - now > slice)
      crowded_until.store(after + 10 * slice, std::memory_order_relaxed);
    return true;
  }

  /// Whether only a few microseconds have passed.
  [[nodiscard]] bool is_fresh() const { return spins_ < 128; }

 private:
  static constexpr std::uint64_t slice = 1'000'000;
  static inline constinit std::atomic<std::uint64_t> crowded_until = 0;

  unsigned spins_ = 0;
  std::uint64_t end_ = 0;
};
}  // namespace weft::detail::rings
