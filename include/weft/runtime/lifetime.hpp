// When a back end's drivers may no longer be called: once exit has begun, and in a forked child, which lacks their
// threads.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/core/capabilities.hpp>
#include <weft/core/platform.hpp>
#include <weft/runtime/device_user.hpp>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

namespace weft::detail {
template <dialect Backend>
class WEFT_SHARED driver_lifetime {
 public:
  [[nodiscard]] static bool has_ended() { return instance().ended_; }

  /// Has `drain` called at exit, so that no work runs while its driver is dismantled.
  static void watch(const void* owner, callback<void()> drain) {
    driver_lifetime& self = instance();
    const std::scoped_lock lock(self.mutex_);
    self.drains_.insert_or_assign(owner, std::move(drain));
    renew();
  }

  static void forget(const void* owner) {
    driver_lifetime& self = instance();
    const std::scoped_lock lock(self.mutex_);
    self.drains_.erase(owner);
  }

  /// Exit handlers run in reverse order, so this puts ours before all that the drivers have registered by now.
  static void renew() { static_cast<void>(std::atexit(end)); }

 private:
  driver_lifetime() {
    on_fork_in_child([] { instance().ended_ = true; });
  }

  static driver_lifetime& instance() {
    static auto* const only = new driver_lifetime;
    return *only;
  }

  static void end() {
    driver_lifetime& self = instance();
    if (self.ended_) return;
    device_user::end_all();
    self.ended_ = true;
    const std::scoped_lock lock(self.mutex_);
    for (const auto& [owner, drain] : self.drains_) drain();
  }

  std::atomic<bool> ended_ = false;
  std::mutex mutex_;
  std::map<const void*, callback<void()>> drains_;
};
}  // namespace weft::detail
