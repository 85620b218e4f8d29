// What weft holds on one CUDA device, and how a call enters and leaves it.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>
#include <weft/cuda/libraries.hpp>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <limits>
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

/// A device with a stream and a memory pool of weft's own, which start at first use.
class WEFT_SHARED context {
 public:
  context(int ordinal, bool has_pools) : ordinal_(ordinal), has_pools_(has_pools) {}

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  /// Null on a device without stream-ordered allocation, as some virtual GPUs are.
  [[nodiscard]] cudaMemPool_t pool() const { return pool_; }

  void check(cudaError_t status, const char* action) const {
    if (!failed(status)) return;
    fail(status == cudaErrorMemoryAllocation ? "out of memory: " : "", "CUDA device ", ordinal_, " could not ", action,
         ": ", describe(status));
  }

  /// Calls `work` with this device started and current, then makes the caller's device current again.
  template <class Work>
  std::invoke_result_t<Work> enter(const Work& work) {
    if (ended()) fail("CUDA device ", ordinal_, " cannot be used in a forked child, or once exit has begun");
    const selection selected(ordinal_);
    check(selected.status, "start");
    start();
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
    if (stream_ == nullptr) {
      cudaStream_t stream = nullptr;
      check(cudart().create_stream(&stream, cudaStreamNonBlocking), "make a stream");
      stream_ = stream;
    }
    if (has_pools_) make_pool();
    // Exit handlers run in reverse order, so this one comes before the runtime's own.
    static_cast<void>(std::atexit([] { ended() = true; }));
    on_fork_in_child([] { ended() = true; });
    started_ = true;
  }

  void make_pool() {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal_;
    cudaMemPool_t pool = nullptr;
    check(cudart().create_pool(&pool, &properties), "make a memory pool");
    // Else the pool hands its free memory back at each wait, and the next allocation has to map it again.
    std::uint64_t threshold = std::numeric_limits<std::uint64_t>::max();
    check(cudart().set_pool_attribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold), "set up its memory pool");
    pool_ = pool;
  }

  int ordinal_;
  bool has_pools_;
  std::mutex start_mutex_;
  bool started_ = false;
  cudaStream_t stream_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
};
}  // namespace weft::detail::cuda
