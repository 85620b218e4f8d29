// What weft holds on one OpenCL device, and how a call enters it.
#pragma once

#include <weft/core/error.hpp>
#include <weft/opencl/bindings.hpp>
#include <weft/opencl/facts.hpp>
#include <weft/opencl/lifetime.hpp>
#include <weft/opencl/pointers.hpp>
#include <weft/runtime/driver.hpp>

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>

namespace weft::detail::opencl {
inline std::string describe(const cl::Error& failure) {
  return concat(failure.what(), " gave OpenCL error ", failure.err());
}

/// For the C functions, which are called where the bindings have none or would retain and release each handle.
inline void check(cl_int code, const char* action) {
  if (code != CL_SUCCESS) throw cl::Error(code, action);
}

inline bool lacks_memory(cl_int code) {
  return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
}

/// A device with an in-order queue for each lane, which start at first use.
class WEFT_SHARED context {
 public:
  /// The main lane is the `borrowed` queue, if there is one.
  context(cl::Device target, cl::CommandQueue borrowed)
      : device(std::move(target)), pointers(device), facts(facts_of(device, pointers)), main_(std::move(borrowed)) {
    if (main_() != nullptr) handle_ = main_.getInfo<CL_QUEUE_CONTEXT>();
  }

  const cl::Device device;
  const pointer_functions pointers;
  const device_facts facts;

  [[nodiscard]] const cl::Context& handle() const { return handle_; }
  [[nodiscard]] cl_command_queue queue(lane on) const { return on == lane::main ? main_() : aside_(); }
  /// Only a borrowed queue can lack one.
  [[nodiscard]] bool has_clock() const { return has_clock_; }

  /// Calls `work` with the device started, and turns the bindings' exceptions into weft's.
  template <class Work>
  std::invoke_result_t<Work> enter(const Work& work) {
    if (lifetime::has_ended()) fail(facts.description, " cannot be used in a forked child, or once exit has begun");
    try {
      const auto lock = turn();
      if (!started_.load(std::memory_order_acquire)) start();
      return work();
    } catch (const cl::Error& failure) {
      fail(lacks_memory(failure.err()) ? "out of memory on " : "on ", facts.description, ": ", describe(failure));
    }
  }

  /// As `enter`, for destructors. It does nothing once the platform may be gone.
  void clean_up(const auto& work) noexcept {
    if (lifetime::has_ended()) return;
    if (!is_oclgrind_) return work();
    // Each call to Oclgrind writes to a thread-local stack, which is freed before a global's destructor runs.
    const auto lock = turn();
    std::thread(work).join();
  }

 private:
  /// Oclgrind takes one call at a time.
  std::unique_lock<std::recursive_mutex> turn() {
    return is_oclgrind_ ? std::unique_lock(serial_mutex_) : std::unique_lock<std::recursive_mutex>();
  }

  /// A step that failed is tried again by the next call.
  void start() {
    const std::scoped_lock lock(start_mutex_);
    if (started_) return;
    if (handle_() == nullptr) handle_ = cl::Context(device);
    if (main_() == nullptr) main_ = cl::CommandQueue(handle_, device, CL_QUEUE_PROFILING_ENABLE);
    has_clock_ = (main_.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE) != 0;
    aside_ = cl::CommandQueue(handle_, device, CL_QUEUE_PROFILING_ENABLE);
    if (is_oclgrind_) lifetime::renew();  // it runs nothing in the background
    else drain_at_exit(main_), drain_at_exit(aside_);
    started_ = true;
  }

  const bool is_oclgrind_ = facts.platform == "Oclgrind";
  std::recursive_mutex serial_mutex_;
  std::mutex start_mutex_;
  std::atomic<bool> started_ = false;
  bool has_clock_ = false;
  cl::Context handle_;
  cl::CommandQueue main_, aside_;
};
}  // namespace weft::detail::opencl
