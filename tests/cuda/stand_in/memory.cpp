// The stand-in runtime's allocations, pools and copies.
#include <cuda.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string_view>

#include "machine.hpp"

using namespace stand_in;

namespace {
constexpr std::size_t alignment = 256;  // what cudaMalloc promises

struct records {
  std::set<void*> pooled;  ///< whose release has not been asked for
  std::map<const void*, std::size_t> pinned, mapped;
};

records& kept() {
  static auto* const only = new records;
  return *only;
}

/// A pool keeps nothing, as with the default threshold, so it is just its device.
cudaMemPool_t pool_of(device& owner) { return reinterpret_cast<cudaMemPool_t>(&owner); }

bool obtain(void** address, std::size_t bytes) {
  if (posix_memalign(address, alignment, bytes) != 0) return false;
  std::memset(*address, garbage, bytes);
  return true;
}

cudaError_t allocate(device& owner, void** address, std::size_t bytes) {
  if (bytes > owner.capacity - std::min(owner.used, owner.capacity) || !obtain(address, bytes))
    return cudaErrorMemoryAllocation;
  owner.allocations[*address] = bytes;
  owner.used += bytes;
  return cudaSuccess;
}

void release(device& owner, void* address) {
  owner.used -= owner.allocations.extract(address).mapped();
  std::free(address);
}

const device* device_with(const void* address) {
  for (const device& each : devices())
    if (block_at(each.allocations, address).size != 0) return &each;
  return nullptr;
}

/// The block of the runtime's that `address` points into; empty for the host's ordinary memory.
region known_block_at(const void* address) {
  const device* const owner = device_with(address);
  return block_at(owner != nullptr ? owner->allocations : kept().pinned, address);
}

/// Another device's memory is refused, though hardware would copy it through the host.
bool is_in_reach(const device& owner, const void* address, std::size_t bytes) {
  const region known = known_block_at(address);
  const device* const home = device_with(address);
  return address != nullptr && (known.size == 0 || known.holds(address, bytes)) && (home == nullptr || home == &owner);
}

/// Whether a block that a command was given is there when it runs.
bool is_there(const device& owner, region block) {
  return block.size == 0 || (known_block_at(block.begin).size == block.size && !owner.awaited.contains(block.begin));
}

fault absent() {
  return {cudaErrorIllegalAddress, "a copy or a fill ran before its memory was allocated, or after it was freed"};
}

CUresult address_range(CUdeviceptr* start, std::size_t* bytes, CUdeviceptr address) {
  region found;
  call([&] { return found = known_block_at(reinterpret_cast<const void*>(address)), cudaSuccess; });
  if (found.size == 0) return CUDA_ERROR_NOT_FOUND;
  *start = reinterpret_cast<CUdeviceptr>(found.begin);
  *bytes = found.size;
  return CUDA_SUCCESS;
}
}  // namespace

std::map<const void*, std::size_t>& stand_in::mapped_blocks() { return kept().mapped; }

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return call([&] { return allocate(current_device(), address, bytes); });
}

/// It does not wait for pending work, since CUDA says only that it may.
cudaError_t cudaFree(void* address) {
  return call([&] {
    device& owner = current_device();
    if (!owner.allocations.contains(address) || kept().pooled.contains(address)) return cudaErrorInvalidValue;
    release(owner, address);
    return cudaSuccess;
  });
}

cudaError_t cudaHostAlloc(void** address, std::size_t bytes, unsigned flags) {
  return call([&] {
    if (flags != cudaHostAllocDefault && flags != cudaHostAllocMapped) return cudaErrorNotSupported;
    if (!obtain(address, bytes)) return cudaErrorMemoryAllocation;
    kept().pinned[*address] = bytes;
    if (flags == cudaHostAllocMapped) kept().mapped[*address] = bytes;
    return cudaSuccess;
  });
}

/// Nor does this.
cudaError_t cudaFreeHost(void* address) {
  return call([&] {
    if (kept().pinned.erase(address) == 0) return cudaErrorInvalidValue;
    kept().mapped.erase(address);
    std::free(address);
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetDevicePointer(void** address, void* on_host, unsigned flags) {
  return call([&] {
    if (flags != 0 || !current_device().maps_host_memory || block_at(kept().mapped, on_host).size == 0)
      return cudaErrorInvalidValue;
    *address = on_host;
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return call([&] {
    *attributes = {};
    if (current_device().allocation_at(address).size != 0) attributes->devicePointer = const_cast<void*>(address);
    if (const device* const home = device_with(address)) {
      attributes->type = cudaMemoryTypeDevice;
      attributes->device = static_cast<int>(home - devices().data());
    } else {
      attributes->type = known_block_at(address).size != 0 ? cudaMemoryTypeHost : cudaMemoryTypeUnregistered;
      attributes->hostPointer = const_cast<void*>(address);
    }
    return cudaSuccess;
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* result) {
  return call([&] {
    if (std::string_view(name) != "cuMemGetAddressRange" || result != nullptr) return cudaErrorNotSupported;
    *function = reinterpret_cast<void*>(static_cast<decltype(&cuMemGetAddressRange)>(address_range));
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* handle, const cudaMemPoolProps* properties) {
  return call([&] {
    const auto ordinal = static_cast<std::size_t>(properties->location.id);
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice || ordinal >= devices().size()) {
      return cudaErrorInvalidValue;
    }
    device& owner = devices().at(ordinal);
    if (!owner.has_pools) return cudaErrorNotSupported;
    *handle = pool_of(owner);
    return cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** address, std::size_t bytes, cudaMemPool_t handle, cudaStream_t on) {
  return call_on(on, [&](device& owner, stream& line) {
    if (handle != pool_of(owner)) return cudaErrorInvalidValue;
    if (const cudaError_t status = allocate(owner, address, bytes); status != cudaSuccess) return status;
    kept().pooled.insert(*address);
    owner.awaited.insert(*address);
    line.pending.emplace_back([&owner, made = *address] { return owner.awaited.erase(made), fault{}; });
    return cudaSuccess;
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t on) {
  return call_on(on, [&](device& owner, stream& line) {
    if (!owner.allocations.contains(address) || kept().pooled.erase(address) == 0) return cudaErrorInvalidValue;
    line.pending.emplace_back([&owner, address] { return release(owner, address), fault{}; });
    return cudaSuccess;
  });
}

cudaError_t cudaMemsetAsync(void* address, int value, std::size_t bytes, cudaStream_t on) {
  return call_on(on, [&](device& owner, stream& line) {
    const region block = owner.allocation_at(address);
    if (!block.holds(address, bytes)) return cudaErrorInvalidValue;
    line.pending.emplace_back([=, &owner] {
      if (!is_there(owner, block)) return absent();
      std::memset(address, value, bytes);
      owner.nanoseconds += command_nanoseconds;
      return fault{};
    });
    return cudaSuccess;
  });
}

/// Treats all host memory as pinned: the copy is made after the call returns.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t on) {
  return call_on(on, [&](device& owner, stream& line) {
    if (kind != cudaMemcpyDefault) return cudaErrorNotSupported;
    if (!is_in_reach(owner, to, bytes) || !is_in_reach(owner, from, bytes) || region{to, bytes}.holds(from, 1) ||
        region{from, bytes}.holds(to, 1))
      return cudaErrorInvalidValue;
    // Hardware would take an address just past an allocation for the host's, and crash.
    if (known_block_at(to).size == 0 && known_block_at(from).size == 0) return cudaErrorInvalidValue;
    line.pending.emplace_back([=, &owner, target = known_block_at(to), source = known_block_at(from)] {
      if (!is_there(owner, target) || !is_there(owner, source)) return absent();
      std::memcpy(to, from, bytes);
      owner.nanoseconds += command_nanoseconds;
      return fault{};
    });
    return cudaSuccess;
  });
}
