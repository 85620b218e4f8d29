// What must end at exit before the drivers do, because it uses a device from a thread of its own.
#pragma once

#include <weft/core/callback.hpp>

#include <mutex>
#include <utility>

namespace weft::detail {
class WEFT_SHARED device_user {
 public:
  /// `end` does not throw.
  explicit device_user(callback<void()> end) : end_(std::move(end)) {
    const std::lock_guard lock(mutex);
    next_ = std::exchange(first, this);
  }
  device_user(const device_user&) = delete;
  device_user& operator=(const device_user&) = delete;
  ~device_user() {
    const std::lock_guard lock(mutex);
    device_user** link = &first;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }

  /// A driver's exit handler calls it first, unless it is in a forked child.
  static void end_all() {
    const std::lock_guard lock(mutex);
    for (const device_user* each = first; each != nullptr; each = each->next_) each->end_();
  }

 private:
  static inline constinit std::mutex mutex;
  static inline constinit device_user* first = nullptr;
  callback<void()> end_;
  device_user* next_;
};
}  // namespace weft::detail
