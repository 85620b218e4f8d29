// Keeps resident kernels out of the way of the calls that wait for every kernel.
#pragma once

#include <weft/core/platform.hpp>

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>

namespace weft::detail::cuda {
/// One for the process, since freeing pinned memory waits for every device.
class WEFT_SHARED residents {
 public:
  /// While it lives they are asked to leave, and none starts. Loading and unloading code, and taking or freeing memory
  /// other than in a stream's order, need one.
  class absence {
   public:
    absence() {
      const std::lock_guard lock(all().mutex_);
      ++all().absences_;
      for (const resident& each : all().seated_) each.leave = 1;
    }
    absence(const absence&) = delete;
    absence& operator=(const absence&) = delete;
    ~absence() {
      const std::lock_guard lock(all().mutex_);
      --all().absences_;
    }
  };

  /// Calls `launch` and gives true, unless there is an absence.
  static bool admit(const void* seat, std::atomic_ref<std::uint32_t> leave, const auto& launch) {
    const std::lock_guard lock(all().mutex_);
    if (all().absences_ != 0) return false;
    all().forget(seat);
    all().seated_.push_back({seat, leave});
    leave = 0;
    launch();
    return true;
  }

  static void remove(const void* seat) {
    const std::lock_guard lock(all().mutex_);
    all().forget(seat);
  }

 private:
  struct resident {
    const void* seat;
    std::atomic_ref<std::uint32_t> leave;
  };

  static residents& all() {
    static auto* const only = new residents;
    return *only;
  }

  void forget(const void* seat) {
    seated_.remove_if([&](const resident& each) { return each.seat == seat; });
  }

  std::mutex mutex_;
  std::list<resident> seated_;
  unsigned absences_ = 0;
};
}  // namespace weft::detail::cuda
