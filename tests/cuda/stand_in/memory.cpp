// The stand-in runtime's allocations, pools and copies.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <set>

#include "machine.hpp"

using namespace stand_in;

namespace {
constexpr std::size_t alignment = 256;  // what cudaMalloc promises

/// As fragmented as a pool can be: it reuses a free block only for the same size.
struct pool {
  device* owner;
  std::uint64_t threshold = 0;
  std::multiset<std::size_t> kept{};
};

struct pools {
  std::list<pool> all;
  std::map<void*, pool*> origins;  ///< of the pooled allocations whose release has not been asked for
};

pools& pooling() {
  static auto* const only = new pools;
  return *only;
}

pool& own(cudaMemPool_t handle) { return *reinterpret_cast<pool*>(handle); }

cudaError_t allocate(device& owner, void** address, std::size_t bytes) {
  if (bytes > owner.capacity - std::min(owner.used, owner.capacity)) return cudaErrorMemoryAllocation;
  if (posix_memalign(address, alignment, bytes) != 0) return cudaErrorMemoryAllocation;
  std::memset(*address, garbage, bytes);
  owner.allocations[*address] = bytes;
  owner.used += bytes;
  return cudaSuccess;
}

/// Returns its size, which still counts as used.
std::size_t release(device& owner, void* address) {
  const std::size_t bytes = owner.allocations.extract(address).mapped();
  std::free(address);
  return bytes;
}

bool is_on(const device& owner, const void* address, std::size_t bytes) {
  return owner.allocation_at(address).holds(address, bytes);
}

bool is_on_host(const void* address) {
  return address != nullptr &&
         std::none_of(devices().begin(), devices().end(), [&](const device& each) { return is_on(each, address, 1); });
}

fault freed_early() { return {cudaErrorIllegalAddress, "memory was freed before a copy or a fill of it had run"}; }
}  // namespace

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  return call([&] { return allocate(current_device(), address, bytes); });
}

/// It does not wait for pending work, since CUDA says only that it may.
cudaError_t cudaFree(void* address) {
  return call([&] {
    device& owner = current_device();
    if (!owner.allocations.contains(address) || pooling().origins.contains(address)) return cudaErrorInvalidValue;
    owner.used -= release(owner, address);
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
    *handle = reinterpret_cast<cudaMemPool_t>(&pooling().all.emplace_back(pool{&owner}));
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call([&] {
    if (attribute != cudaMemPoolAttrReleaseThreshold) return cudaErrorNotSupported;
    own(handle).threshold = *static_cast<std::uint64_t*>(value);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, std::size_t bytes_to_keep) {
  return call([&] {
    if (bytes_to_keep != 0) return cudaErrorNotSupported;
    for (const std::size_t bytes : own(handle).kept) own(handle).owner->used -= bytes;
    own(handle).kept.clear();
    return cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** address, std::size_t bytes, cudaMemPool_t handle, cudaStream_t stream) {
  return call_on(stream, [&](device& owner) {
    pool& source = own(handle);
    if (source.owner != &owner) return cudaErrorInvalidValue;
    if (!source.kept.extract(bytes).empty()) owner.used -= bytes;
    const cudaError_t status = allocate(owner, address, bytes);
    if (status == cudaSuccess) pooling().origins[*address] = &source;
    return status;
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return call_on(stream, [&](device& owner) {
    const auto origin = pooling().origins.extract(address);
    if (origin.empty() || origin.mapped()->owner != &owner) return cudaErrorInvalidValue;
    owner.pending.emplace_back([&owner, &source = *origin.mapped(), address] {
      const std::size_t bytes = release(owner, address);
      if (owner.used <= source.threshold) source.kept.insert(bytes);
      else owner.used -= bytes;
      return fault{};
    });
    return cudaSuccess;
  });
}

cudaError_t cudaMemsetAsync(void* address, int value, std::size_t bytes, cudaStream_t stream) {
  return call_on(stream, [&](device& owner) {
    if (!is_on(owner, address, bytes)) return cudaErrorInvalidValue;
    owner.pending.emplace_back([=, &owner] {
      if (!is_on(owner, address, bytes)) return freed_early();
      std::memset(address, value, bytes);
      return fault{};
    });
    return cudaSuccess;
  });
}

/// Treats all host memory as pinned: the copy is made after the call returns.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return call_on(stream, [&](device& owner) {
    if (kind == cudaMemcpyDefault || kind == cudaMemcpyHostToHost) return cudaErrorNotSupported;
    const auto is_valid = [=, &owner] {
      return (kind == cudaMemcpyDeviceToHost ? is_on_host(to) : is_on(owner, to, bytes)) &&
             (kind == cudaMemcpyHostToDevice ? is_on_host(from) : is_on(owner, from, bytes));
    };
    if (!is_valid() || region{to, bytes}.holds(from, 1) || region{from, bytes}.holds(to, 1))
      return cudaErrorInvalidValue;
    owner.pending.emplace_back([=] {
      if (!is_valid()) return freed_early();
      std::memcpy(to, from, bytes);
      return fault{};
    });
    return cudaSuccess;
  });
}
