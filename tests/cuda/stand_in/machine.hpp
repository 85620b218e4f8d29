// The state behind the stand-in runtime, and the checks that all its calls share.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>

#include "grid.hpp"

namespace stand_in {
struct device {
  int capability = 0;
  bool has_pools = false;
  std::size_t capacity = 0;
  std::size_t shared_bytes = 0;  ///< the most for a block of a kernel that opts in

  std::map<const void*, std::size_t> allocations{};
  std::size_t used = 0;  ///< counts what pools keep
  /// Work is put off until someone waits, so that a missing wait shows. All streams share the one queue.
  std::deque<std::function<fault()>> pending{};
  fault ruin{};  ///< As on hardware, every call after a fault gives it again.

  /// The allocation that `address` points into; empty if there is none.
  [[nodiscard]] region allocation_at(const void* address) const;
  /// Runs the pending work.
  cudaError_t finish();
};

/// The first is ordinary. The second takes the rarer paths: NVRTC does not know it, and it has no memory pools.
std::array<device, 2>& devices();
device& current_device();

/// Runs one call of the API: alone, not after exit has begun, and noting its error for `cudaGetLastError`.
cudaError_t call(const std::function<cudaError_t()>& body);
/// As `call`, for work on `stream`, which must be one that was made on the current device.
cudaError_t call_on(cudaStream_t stream, const std::function<cudaError_t(device&)>& body);
}  // namespace stand_in
