// The lanes on which one device's resident kernels run.
#pragma once

#include <mutex>
#include <vector>

namespace weft::detail {
/// A lane is a handle, which is kept for good. Any thread may call either function.
template <class Lane>
class seating {
 public:
  /// Null if `most` are in use.
  Lane take(unsigned most, const auto& make) {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) {
      if (made_ >= most) return nullptr;
      spare_.reserve(made_ + 1);  // so that giving one back cannot fail
      spare_.push_back(make());
      ++made_;
    }
    const Lane taken = spare_.back();
    spare_.pop_back();
    return taken;
  }

  void give_back(Lane lane) {
    const std::lock_guard lock(mutex_);
    spare_.push_back(lane);
  }

 private:
  std::mutex mutex_;
  std::vector<Lane> spare_;
  unsigned made_ = 0;
};
}  // namespace weft::detail
