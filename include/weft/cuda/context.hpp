// What weft holds on one CUDA device, and how a call enters and leaves it.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>
#include <weft/cuda/libraries.hpp>
#include <weft/runtime/device_user.hpp>
#include <weft/runtime/driver.hpp>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string>
#include <type_traits>

namespace weft::detail::cuda {
/// Also clears the thread's last error, where the program's own CUDA code would find it.
inline bool failed(cudaError_t status) {
  if (status != cudaSuccess) cudart().take_error();
  return status != cudaSuccess;
}

inline std::string describe(cudaError_t status) {
  return concat(cudart().error_name(status), " (", cudart().error_text(status), ")");
}

inline void require(cudaError_t status) {
  if (failed(status)) fail("no usable CUDA driver or device: ", describe(status));
}

/// A device with a stream for each lane and a memory pool, which start at first use.
class WEFT_SHARED context {
 public:
  context(int ordinal, bool has_pools, cudaStream_t borrowed)
      : ordinal_(ordinal), has_pools_(has_pools), streams_{borrowed, nullptr} {}

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] cudaStream_t stream(lane on) const { return streams_[static_cast<std::size_t>(on)]; }
  /// Null on a device without stream-ordered allocation, as some virtual GPUs are.
  [[nodiscard]] cudaMemPool_t pool() const { return pool_; }

  void check(cudaError_t status, const char* action) const {
    if (!failed(status)) return;
    fail(status == cudaErrorMemoryAllocation ? "out of memory: " : "", "CUDA device ", ordinal_, " could not ", action,
         ": ", describe(status));
  }

  [[nodiscard]] cudaStream_t make_stream() const {
    cudaStream_t stream = nullptr;
    check(cudart().create_stream(&stream, cudaStreamNonBlocking), "make a stream");
    return stream;
  }

  /// Calls `work` with this device started and current, then makes the caller's device current again.
  template <class Work>
  std::invoke_result_t<Work> enter(const Work& work) {
    if (ended()) fail("CUDA device ", ordinal_, " cannot be used in a forked child, or once exit has begun");
    const selection selected(ordinal_);
    check(selected.status, "start");
    if (!started_.load(std::memory_order_acquire)) start();
    return work();
  }

  /// As `enter`, for destructors. It does nothing once the runtime may be gone, and drops the status that `work`
  /// returns: a fault of the device is reported again by every later call.
  template <class Work>
  void clean_up(const Work& work) const noexcept {
    if (ended()) return;
    const selection selected(ordinal_);
    if (!failed(selected.status)) failed(work());
  }

 private:
  struct selection {
    explicit selection(int ordinal) : status(cudart().get_device(&previous)) {
      if (status != cudaSuccess || previous == ordinal) return;
      status = cudart().set_device(ordinal);
      changed = status == cudaSuccess;
    }
    selection(const selection&) = delete;
    selection& operator=(const selection&) = delete;
    ~selection() {
      if (changed) failed(cudart().set_device(previous));
    }

    int previous = 0;
    bool changed = false;
    cudaError_t status;
  };

  static std::atomic<bool>& ended() {
    static constinit std::atomic<bool> flag = false;
    return flag;
  }

  /// A step that failed is tried again by the next call.
  void start() {
    const std::scoped_lock lock(start_mutex_);
    if (started_) return;
    for (cudaStream_t& each : streams_)
      if (each == nullptr) each = make_stream();
    if (has_pools_) make_pool();
    // Exit handlers run in reverse order, so this one comes before the runtime's own.
    static_cast<void>(std::atexit([] {
      if (!ended()) device_user::end_all();
      ended() = true;
    }));
    on_fork_in_child([] { ended() = true; });
    started_ = true;
  }

  /// It keeps nothing: with the default threshold, a wait gives the device all that was freed. The device's own pool
  /// would not do, since the program may have raised that one's.
  void make_pool() {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal_;
    cudaMemPool_t pool = nullptr;
    check(cudart().create_pool(&pool, &properties), "make a memory pool");
    pool_ = pool;
  }

  int ordinal_;
  bool has_pools_;
  std::mutex start_mutex_;
  std::atomic<bool> started_ = false;
  cudaStream_t streams_[2];
  cudaMemPool_t pool_ = nullptr;
};
}  // namespace weft::detail::cuda
