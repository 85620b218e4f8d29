// A queue of its own for a resident kernel.
#pragma once

#include <weft/opencl/kernel.hpp>
#include <weft/runtime/seating.hpp>

namespace weft::detail::opencl {
class seat final : public detail::seat {
 public:
  seat(context& on, seating<cl_command_queue>& home, cl_command_queue queue) : owner_(on), home_(home), queue_(queue) {}
  ~seat() override {
    if (event_ != nullptr) owner_.clean_up([&] { clReleaseEvent(event_); });
    home_.give_back(queue_);
  }

  bool start(const command& given, std::atomic_ref<std::uint32_t> leave) override {
    leave = 0;
    owner_.enter([&] {
      if (event_ != nullptr) check(clReleaseEvent(std::exchange(event_, nullptr)), "clReleaseEvent");
      const auto& own = static_cast<const kernel&>(*given.kernel);
      const std::scoped_lock lock(own.mutex);
      check(own.enqueue(given.shape, given.arguments, queue_, &event_), "clEnqueueNDRangeKernel");
      check(clFlush(queue_), "clFlush");
    });
    return true;
  }

  bool has_ended() override {
    return owner_.enter([&] {
      cl_int status = CL_COMPLETE;
      check(clGetEventInfo(event_, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr),
            "clGetEventInfo");
      if (status < 0) throw cl::Error(status, "a resident kernel");
      return status == CL_COMPLETE;
    });
  }

  void wait() override {
    owner_.enter([&] { check(clFinish(queue_), "clFinish"); });
  }

 private:
  context& owner_;
  seating<cl_command_queue>& home_;
  cl_command_queue queue_;
  cl_event event_ = nullptr;
};
}  // namespace weft::detail::opencl
