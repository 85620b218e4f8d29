// Notes what ran when, for the traces that are open.
#pragma once

#include <weft/core/platform.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <new>
#include <string>
#include <vector>

namespace weft::detail {
struct interval {
  std::string name, device;
  std::uint64_t start, end;  ///< by the host's clock
  bool failed;
  std::uint64_t device_nanoseconds = 0;  ///< 0 if the device's clock was not read
  unsigned thread = 0;
};

class WEFT_SHARED timeline {
 public:
  timeline() {
    const std::lock_guard lock(mutex);
    next_ = first.exchange(this);
  }
  timeline(const timeline&) = delete;
  timeline& operator=(const timeline&) = delete;
  ~timeline() {
    const std::lock_guard lock(mutex);
    if (first == this) first = next_;
    for (timeline* each = first; each != nullptr; each = each->next_)
      if (each->next_ == this) each->next_ = next_;
  }

  static bool is_any_open() { return first.load(std::memory_order_relaxed) != nullptr; }

  WEFT_COLD static void note(interval&& done) noexcept {
    static std::atomic<unsigned> threads = 0;
    thread_local const unsigned thread = ++threads;
    done.thread = thread;
    const std::lock_guard lock(mutex);
    for (timeline* each = first; each != nullptr; each = each->next_)
      if (done.start >= each->origin) each->keep_(*each, done);
  }

  [[nodiscard]] std::vector<interval> intervals() const {
    const std::lock_guard lock(mutex);
    return intervals_;
  }

  static inline constinit thread_local bool is_in_work = false;  ///< that will be noted as a whole

  const std::uint64_t origin = monotonic_nanoseconds();

 private:
  WEFT_COLD static void keep(timeline& own, const interval& done) noexcept try {
    own.intervals_.push_back(done);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): work must not fail because it is traced
  }

  static inline constinit std::mutex mutex;
  static inline constinit std::atomic<timeline*> first = nullptr;
  timeline* next_ = nullptr;
  /// So that only the files that open a trace compile `keep`.
  void (*keep_)(timeline&, const interval&) noexcept = keep;
  std::vector<interval> intervals_;
};
}  // namespace weft::detail
