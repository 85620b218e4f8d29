#pragma once

#include <weft/runtime/device.hpp>
#include <weft/runtime/job.hpp>

#include <mutex>

namespace weft {
namespace detail {
/// Keeps a program in the list that `precompile` reads, from the loading of its library to the unloading.
class WEFT_SHARED enrolment {
 public:
  WEFT_COLD explicit enrolment(const program& what) : what_(what) {
    const std::lock_guard lock(mutex);
    next_ = first;
    first = this;
  }
  WEFT_COLD ~enrolment() {
    const std::lock_guard lock(mutex);
    enrolment** link = &first;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }
  enrolment(const enrolment&) = delete;
  enrolment& operator=(const enrolment&) = delete;

  static void precompile_all(accelerator& target) {
    const std::lock_guard lock(mutex);
    for (const enrolment* each = first; each != nullptr; each = each->next_) target.precompile(each->what_);
  }

 private:
  static inline constinit std::mutex mutex;
  static inline constinit enrolment* first = nullptr;
  const program& what_;
  enrolment* next_ = nullptr;
};
}  // namespace detail

/// Builds the kernels of every pipeline in the program now, instead of each at its first use. It passes over those
/// that need what `target` lacks, and throws if a build fails. The CPU needs none.
inline void precompile(device target = default_device()) {
  if (detail::accelerator* const found = detail::device_access::accelerator_of(target))
    detail::enrolment::precompile_all(*found);
}
}  // namespace weft
