// Finds the loader and its functions, by volk. Each source file has its own volk, so no call leaves state for the next.
#pragma once

#include <weft/vulkan/functions.hpp>
#include <weft/vulkan/volk.inl>

#include <mutex>

namespace weft::detail::vulkan {
WEFT_SHARED inline constinit std::mutex loader_mutex;

/// With no `instance`, only those that need none are good. Throws if there is no loader.
inline functions instance_functions(VkInstance instance) {
  const std::lock_guard lock(loader_mutex);
  if (volk::volkInitialize() != VK_SUCCESS) fail("no Vulkan loader is installed");
  if (instance != VK_NULL_HANDLE) volk::volkLoadInstanceOnly(instance);
  functions found;
#define WEFT_VULKAN_COPY(name) found.name = volk::name;
  WEFT_VULKAN_INSTANCE_FUNCTIONS(WEFT_VULKAN_COPY)
#undef WEFT_VULKAN_COPY
  return found;
}

inline void add_device_functions(functions& found, VkDevice device) {
  const std::lock_guard lock(loader_mutex);
  volk::vkGetDeviceProcAddr = found.vkGetDeviceProcAddr;
  volk::VolkDeviceTable table{};
  volk::volkLoadDeviceTable(&table, device);
#define WEFT_VULKAN_COPY(name)              \
  if ((found.name = table.name) == nullptr) \
    fail("a Vulkan device has no " #name "; its instance must ask for Vulkan 1.2");
  WEFT_VULKAN_DEVICE_FUNCTIONS(WEFT_VULKAN_COPY)
#undef WEFT_VULKAN_COPY
}
}  // namespace weft::detail::vulkan
