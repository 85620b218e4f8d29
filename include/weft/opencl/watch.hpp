// Times commands by their own events, so that none is added to the queue.
#pragma once

#include <weft/opencl/context.hpp>

#include <cstdint>
#include <utility>

namespace weft::detail::opencl {
class WEFT_SHARED watch final : public stopwatch {
 public:
  /// This and `extend_to` are called within `context::enter`.
  watch(context& owner, cl_event first) : owner_(owner), first_(first), last_(first) { clRetainEvent(first); }
  watch(const watch&) = delete;
  watch& operator=(const watch&) = delete;
  ~watch() override {
    owner_.clean_up([&] {
      if (last_ != first_) clReleaseEvent(last_);
      clReleaseEvent(first_);
    });
  }

  void extend_to(cl_event next) {
    clRetainEvent(next);
    if (cl_event before = std::exchange(last_, next); before != first_) clReleaseEvent(before);
  }

  std::uint64_t nanoseconds() override {
    return owner_.enter([&] {
      const cl_event both[] = {first_, last_};
      check(clWaitForEvents(last_ == first_ ? 1 : 2, both), "clWaitForEvents");
      const cl_ulong start = moment(first_, CL_PROFILING_COMMAND_START), end = moment(last_, CL_PROFILING_COMMAND_END);
      return end > start ? end - start : 0;
    });
  }

 private:
  static cl_ulong moment(cl_event event, cl_profiling_info which) {
    cl_ulong found = 0;
    check(clGetEventProfilingInfo(event, which, sizeof(found), &found, nullptr), "clGetEventProfilingInfo");
    return found;
  }

  context& owner_;
  cl_event first_, last_;
};
}  // namespace weft::detail::opencl
