#pragma once

#include <weft/runtime/device.hpp>
#include <weft/runtime/job.hpp>

#include <mutex>

namespace weft {
namespace detail {
/// Keeps a program in the list that `precompile` reads, from the loading of its library to the unloading.
class WEFT_SHARED enrolment {
 public:
  explicit enrolment(const program& what) : enrolment(&what, nullptr, false) {}
  /// A kernel is `listed` once, however many sets of options it is used with.
  enrolment(const kernel_program& what, bool listed) : enrolment(nullptr, &what, listed) {}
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
    for (const enrolment* each = first; each != nullptr; each = each->next_) {
      if (each->pipeline_ != nullptr) target.precompile(*each->pipeline_);
      else target.precompile(*each->kernel_);
    }
  }

  static void each_listed_kernel(std::invocable<const kernel_program&> auto visit) {
    const std::lock_guard lock(mutex);
    for (const enrolment* each = first; each != nullptr; each = each->next_)
      if (each->listed_) visit(*each->kernel_);
  }

 private:
  WEFT_COLD enrolment(const program* pipeline, const kernel_program* kernel, bool listed)
      : pipeline_(pipeline), kernel_(kernel), listed_(listed) {
    const std::lock_guard lock(mutex);
    next_ = first;
    first = this;
  }

  static inline constinit std::mutex mutex;
  static inline constinit enrolment* first = nullptr;
  const program* pipeline_;
  const kernel_program* kernel_;
  bool listed_;
  enrolment* next_ = nullptr;
};
}  // namespace detail

/// Builds every kernel of the program, and those of every pipeline, now, instead of each at its first use. It passes
/// over those that need what `target` lacks, and throws if a build fails. The CPU needs none. The automatic device
/// builds them for each GPU that works.
inline void precompile(device target = default_device()) {
  if (detail::accelerator* const found = detail::device_access::accelerator_of(target))
    detail::enrolment::precompile_all(*found);
}
}  // namespace weft
