// Buffers that the host and a device share.
#pragma once

#include <weft/runtime/buffer.hpp>
#include <weft/runtime/device.hpp>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace weft {
namespace detail {
/// Throws unless `target` is one device with a driver. `wanting` says what needs that, and `backends` which can serve.
inline driver& driver_of(device target, std::string_view wanting,
                         std::string_view backends = "OpenCL, CUDA or Vulkan") {
  accelerator* const chosen = device_access::accelerator_of(target);
  driver* const own = chosen != nullptr ? chosen->own_driver() : nullptr;
  if (own == nullptr) fail(wanting, " needs one ", backends, " device, and ", target.name(), " is not that");
  return *own;
}

inline std::size_t bytes_for(std::size_t count, unsigned element_size) {
  if (count >= PTRDIFF_MAX / element_size)
    fail("no memory has room for ", count, " elements of ", element_size, " bytes");
  return count * element_size;
}

WEFT_OUTLINE inline array_ref host_visible_array(device target, std::size_t count, unsigned element_size) {
  if (const accelerator* const given = device_access::accelerator_of(target); given == nullptr || given == &automatic)
    return allocate_array(count, element_size);
  driver& own = driver_of(target, "a host-visible buffer");
  if (!own.facts().capabilities.host_visible_memory)
    fail(target.name(), " (", own.facts().description, ") has no host-visible memory; use an ordinary buffer");
  if (count == 0) return allocate_array(0, element_size);
  const std::size_t bytes = bytes_for(count, element_size);
  memory_pool::lease memory = own.memory.take(bytes, variety::host_visible, [&](std::size_t wanted) {
    return own.allocate(wanted, memory_kind::host_visible);
  });
  if (memory->is_reused) own.wait(lane::main);  // the pool lends in the device's order, which the host is not in
  std::memset(memory->host_address, 0, bytes);
  return array_over_storage(element_size, own, std::move(memory), bytes);
}
}  // namespace detail

/// `size` zeros in memory that the host and `target` both use in place, with no copies. It counts towards the device's
/// limit. Throws if the device lacks `host_visible_memory`, or has no room.
template <detail::storable T>
[[nodiscard]] buffer<T> host_visible_buffer(device target, std::size_t size) {
  return detail::buffer_access::adopt<T>(detail::host_visible_array(target, size, sizeof(T)));
}
}  // namespace weft
