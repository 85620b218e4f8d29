// The state behind the stand-in runtime, and the checks that all its calls share.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <set>

#include "controls.hpp"
#include "grid.hpp"

namespace stand_in {
using task = std::function<fault()>;

/// Its address is its handle. Work is put off until someone waits for this very stream, so that a missing wait shows.
struct stream {
  std::deque<task> pending{};
};

struct device {
  int capability = 0;
  bool has_pools = false;
  bool maps_host_memory = false;
  std::size_t capacity = 0;
  std::size_t shared_bytes = 0;  ///< the most for a block of a kernel that opts in

  std::map<const void*, std::size_t> allocations{};
  std::set<const void*> awaited{};  ///< the allocations that their streams have not reached
  std::size_t used = 0;
  std::list<stream> streams{1};  ///< the first is the legacy one
  std::uint64_t nanoseconds = 0;
  stand_in_graph_counts graphs{};
  fault ruin{};  ///< As on hardware, every call after a fault gives it again.

  /// The allocation, or the mapped block of the host's, that `address` points into; empty if there is none.
  [[nodiscard]] region allocation_at(const void* address) const;
  /// Null unless `handle` is a stream of this device.
  stream* find(cudaStream_t handle);
  /// Runs the work that is pending on `line`, until `is_enough` if that is given.
  cudaError_t finish(stream& line, const std::function<bool()>& is_enough = {});
};

/// The first is ordinary. The second takes the rarer paths: NVRTC does not know it, and it has neither memory pools nor
/// mapped memory.
std::array<device, 2>& devices();
device& current_device();

/// The block among `blocks` that `address` points into; empty if there is none.
region block_at(const std::map<const void*, std::size_t>& blocks, const void* address);
/// The host's pinned blocks that are mapped.
std::map<const void*, std::size_t>& mapped_blocks();

/// What every copy, fill and kernel takes by a device's clock.
inline constexpr std::uint64_t command_nanoseconds = 1000;

/// Checks a launch and copies its arguments.
cudaError_t prepare_launch(device& owner, const cudaKernelNodeParams& launch, task& made);

/// Runs one call of the API: alone, not after exit has begun, and noting its error for `cudaGetLastError`.
cudaError_t call(const std::function<cudaError_t()>& body);
/// As `call`, for work on a stream, which must be one that was made on the current device.
cudaError_t call_on(cudaStream_t handle, const std::function<cudaError_t(device&, stream&)>& body);
}  // namespace stand_in
