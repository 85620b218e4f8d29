// When the platforms may no longer be called: once exit has begun, and in a forked child, which lacks their threads.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/opencl/bindings.hpp>
#include <weft/runtime/device_user.hpp>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace weft::detail::opencl {
class WEFT_SHARED lifetime {
 public:
  [[nodiscard]] static bool has_ended() { return instance().ended_; }

  /// Has `queue` drained at exit, so that no work runs while its platform is dismantled.
  static void watch(const cl::CommandQueue& queue) {
    lifetime& self = instance();
    const std::scoped_lock lock(self.mutex_);
    self.queues_.push_back(queue);
    renew();
  }

  /// Exit handlers run in reverse order, so this puts ours before all that the platforms have registered by now.
  static void renew() { static_cast<void>(std::atexit(end)); }

 private:
  lifetime() {
    on_fork_in_child([] { instance().ended_ = true; });
  }

  static lifetime& instance() {
    static auto* const only = new lifetime;
    return *only;
  }

  static void end() {
    lifetime& self = instance();
    if (self.ended_) return;
    device_user::end_all();
    self.ended_ = true;
    const std::scoped_lock lock(self.mutex_);
    for (const cl::CommandQueue& queue : self.queues_) clFinish(queue());
  }

  std::atomic<bool> ended_ = false;
  std::mutex mutex_;
  std::vector<cl::CommandQueue> queues_;
};
}  // namespace weft::detail::opencl
