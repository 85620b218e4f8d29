// The stand-in runtime's devices and errors.
#include "machine.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace stand_in {
namespace {
thread_local int selected = 0;
thread_local cudaError_t last_error = cudaSuccess;
std::mutex mutex;
bool exiting = false;

bool is_device(int ordinal) { return ordinal >= 0 && std::cmp_less(ordinal, devices().size()); }
}  // namespace

region block_at(const std::map<const void*, std::size_t>& blocks, const void* address) {
  const auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return {};
  const region found{std::prev(after)->first, std::prev(after)->second};
  return found.holds(address, 1) ? found : region{};
}

region device::allocation_at(const void* address) const {
  const region own = block_at(allocations, address);
  return own.size != 0 || !maps_host_memory ? own : block_at(mapped_blocks(), address);
}

stream* device::find(cudaStream_t handle) {
  if (handle == cudaStreamLegacy) return &streams.front();
  for (stream& each : streams)
    if (handle == reinterpret_cast<cudaStream_t>(&each)) return &each;
  return nullptr;
}

cudaError_t device::finish(stream& line, const std::function<bool()>& is_enough) {
  for (; !line.pending.empty() && ruin.code == cudaSuccess && !(is_enough && is_enough()); line.pending.pop_front())
    ruin = line.pending.front()();
  if (ruin.code == cudaSuccess) return cudaSuccess;
  for (stream& each : streams) each.pending.clear();  // what follows a fault never runs
  awaited.clear();
  return ruin.code;
}

std::array<device, 2>& devices() {
  constexpr std::size_t kibibyte = 1024, gibibyte = std::size_t{1} << 30;
  static auto* const all = new std::array{
      device{.capability = 90,
             .has_pools = true,
             .maps_host_memory = true,
             .capacity = 6 * gibibyte,
             .shared_bytes = most_shared_bytes},
      device{.capability = 990, .has_pools = false, .capacity = gibibyte, .shared_bytes = 64 * kibibyte}};
  return *all;
}

device& current_device() { return devices().at(static_cast<std::size_t>(selected)); }

cudaError_t call(const std::function<cudaError_t()>& body) {
  const std::scoped_lock lock(mutex);
  [[maybe_unused]] static const int watching = std::atexit([] { exiting = true; });
  if (exiting) {
    // Such calls come from destructors, which would ignore a status.
    static_cast<void>(std::fputs("stand-in CUDA runtime: called after exit began\n", stderr));
    std::_Exit(EXIT_FAILURE);
  }
  const cudaError_t status = body();
  if (status != cudaSuccess) last_error = status;
  return status;
}

cudaError_t call_on(cudaStream_t handle, const std::function<cudaError_t(device&, stream&)>& body) {
  return call([&] {
    device& owner = current_device();
    stream* const line = owner.find(handle);
    if (line == nullptr) return cudaErrorInvalidResourceHandle;
    return owner.ruin.code != cudaSuccess ? owner.ruin.code : body(owner, *line);
  });
}
}  // namespace stand_in

using namespace stand_in;

std::size_t stand_in_set_capacity(std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  return std::exchange(current_device().capacity, bytes);
}

std::size_t stand_in_used_bytes() {
  const std::scoped_lock lock(mutex);
  return current_device().used;
}

stand_in_graph_counts stand_in_count_graphs() {
  const std::scoped_lock lock(mutex);
  return current_device().graphs;
}

void stand_in_recover() {
  const std::scoped_lock lock(mutex);
  current_device().ruin = {};
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorName(cudaError_t status) {
#define STAND_IN_NAME(name) \
  if (status == (name)) return #name
  STAND_IN_NAME(cudaSuccess);
  STAND_IN_NAME(cudaErrorIllegalAddress);
  STAND_IN_NAME(cudaErrorInvalidAddressSpace);
  STAND_IN_NAME(cudaErrorInvalidConfiguration);
  STAND_IN_NAME(cudaErrorInvalidDevice);
  STAND_IN_NAME(cudaErrorInvalidDeviceFunction);
  STAND_IN_NAME(cudaErrorInvalidKernelImage);
  STAND_IN_NAME(cudaErrorInvalidPtx);
  STAND_IN_NAME(cudaErrorInvalidResourceHandle);
  STAND_IN_NAME(cudaErrorInvalidValue);
  STAND_IN_NAME(cudaErrorLaunchFailure);
  STAND_IN_NAME(cudaErrorMemoryAllocation);
  STAND_IN_NAME(cudaErrorMisalignedAddress);
  STAND_IN_NAME(cudaErrorNoKernelImageForDevice);
  STAND_IN_NAME(cudaErrorNotReady);
  STAND_IN_NAME(cudaErrorNotSupported);
  STAND_IN_NAME(cudaErrorSymbolNotFound);
  return "unrecognized error code";
}

/// Says more than hardware can: which thread faulted, and how.
const char* cudaGetErrorString(cudaError_t status) {
  const std::scoped_lock lock(mutex);
  const fault& ruin = current_device().ruin;
  return status != cudaSuccess && status == ruin.code ? ruin.cause.c_str() : "from the stand-in runtime";
}

cudaError_t cudaDriverGetVersion(int* version) {
  return call([&] {
    *version = CUDART_VERSION;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] {
    *count = static_cast<int>(devices().size());
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  return call([&] {
    if (!is_device(ordinal)) return cudaErrorInvalidDevice;
    const device& described = devices().at(static_cast<std::size_t>(ordinal));
    *properties = {};
    // The revision keeps kernels that another stand-in built from being found in a cache.
    std::string_view("Stand-in " STAND_IN_REVISION).copy(std::data(properties->name), sizeof properties->name - 1);
    properties->major = described.capability / 10;
    properties->minor = described.capability % 10;
    properties->totalGlobalMem = described.capacity;
    properties->memoryPoolsSupported = described.has_pools ? 1 : 0;
    properties->canMapHostMemory = described.maps_host_memory ? 1 : 0;
    properties->concurrentKernels = 1;
    properties->memoryBusWidth = 256;
    properties->multiProcessorCount = 2;
    properties->warpSize = warp_size;
    properties->maxThreadsPerBlock = largest_block;
    std::ranges::copy(largest_block_size, std::data(properties->maxThreadsDim));
    std::ranges::copy(largest_grid_size, std::data(properties->maxGridSize));
    properties->sharedMemPerBlock = plain_shared_bytes;
    properties->sharedMemPerBlockOptin = described.shared_bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
  return call([&] {
    if (!is_device(ordinal)) return cudaErrorInvalidDevice;
    if (attribute != cudaDevAttrClockRate && attribute != cudaDevAttrMemoryClockRate) return cudaErrorNotSupported;
    *value = attribute == cudaDevAttrClockRate ? 1'500'000 : 7'000'000;  // kilohertz
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int* ordinal) {
  return call([&] {
    *ordinal = selected;
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int ordinal) {
  return call([&] {
    if (!is_device(ordinal)) return cudaErrorInvalidDevice;
    selected = ordinal;
    return cudaSuccess;
  });
}
