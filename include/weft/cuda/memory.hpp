// A CUDA device's memory of each kind.
#pragma once

#include <weft/cuda/context.hpp>
#include <weft/cuda/residents.hpp>
#include <weft/runtime/driver.hpp>

#include <cstddef>
#include <optional>

namespace weft::detail::cuda {
struct block final : allocation {
  explicit block(const context& on) : owner(&on) {}
  block(const block&) = delete;
  block& operator=(const block&) = delete;

  /// The memory is back with the device on return. `cudaFree` and `cudaFreeHost` wait for every kernel on the device,
  /// the program's own too. Freeing in order waits only for weft's streams.
  ~block() override {
    if (!is_owned) return;
    owner->clean_up([&] {
      const bool is_in_order = host_address == nullptr && owner->pool() != nullptr;
      failed(cudart().synchronize(owner->stream(lane::aside)));
      if (is_in_order) failed(cudart().release_to_pool(address, owner->stream(lane::main)));
      const cudaError_t status = cudart().synchronize(owner->stream(lane::main));
      if (is_in_order) return status;
      failed(status);
      const residents::absence alone;
      return host_address != nullptr ? cudart().release_on_host(host_address) : cudart().release(address);
    });
  }

  /// Within `context::enter`. False if there is no room.
  bool allocate(std::size_t bytes, memory_kind kind) {
    const bool is_mapped = kind == memory_kind::host_visible;
    std::optional<residents::absence> alone;
    if (kind != memory_kind::device || owner->pool() == nullptr) alone.emplace();
    const cudaError_t status =
        kind != memory_kind::device
            ? cudart().allocate_on_host(&host_address, bytes, is_mapped ? cudaHostAllocMapped : cudaHostAllocDefault)
        : owner->pool() != nullptr
            ? cudart().allocate_from_pool(&address, bytes, owner->pool(), owner->stream(lane::main))
            : cudart().allocate(&address, bytes);
    if (status != cudaErrorMemoryAllocation) owner->check(status, "allocate");
    if (failed(status)) return false;
    is_owned = true;
    if (is_mapped) owner->check(cudart().mapped_address(&address, host_address, 0), "map the host's memory");
    else if (kind == memory_kind::pinned) address = host_address;
    return true;
  }

  const context* owner;
  void* address = nullptr;  ///< for the device
  bool is_owned = false;
};

inline char* address_of(const allocation& held) { return static_cast<char*>(static_cast<const block&>(held).address); }

inline void* address_of(const copy_end& end) {
  return end.memory != nullptr ? address_of(*end.memory) + end.offset : const_cast<void*>(end.host);
}
}  // namespace weft::detail::cuda
