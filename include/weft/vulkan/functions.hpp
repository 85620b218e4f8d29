// The Vulkan functions that weft calls. None is linked, so a program starts where there is no loader.
#pragma once

#include <vulkan/vulkan.h>
#include <weft/core/error.hpp>

#include <cstdint>
#include <string>
#include <vector>

// clang-format off
#define WEFT_VULKAN_INSTANCE_FUNCTIONS(each)                                                                           \
  each(vkGetInstanceProcAddr) each(vkCreateInstance) each(vkEnumerateInstanceExtensionProperties)                      \
  each(vkEnumerateInstanceVersion) each(vkEnumeratePhysicalDevices) each(vkEnumerateDeviceExtensionProperties)         \
  each(vkGetPhysicalDeviceProperties) each(vkGetPhysicalDeviceProperties2) each(vkGetPhysicalDeviceFeatures2)          \
  each(vkGetPhysicalDeviceMemoryProperties) each(vkGetPhysicalDeviceQueueFamilyProperties) each(vkCreateDevice)        \
  each(vkGetDeviceProcAddr)

#define WEFT_VULKAN_DEVICE_FUNCTIONS(each)                                                                             \
  each(vkGetDeviceQueue) each(vkQueueSubmit) each(vkGetBufferDeviceAddress) each(vkGetBufferMemoryRequirements)        \
  each(vkCreateFence) each(vkDestroyFence) each(vkResetFences) each(vkGetFenceStatus) each(vkWaitForFences)            \
  each(vkCreateCommandPool) each(vkDestroyCommandPool) each(vkAllocateCommandBuffers) each(vkBeginCommandBuffer)       \
  each(vkEndCommandBuffer) each(vkCreateShaderModule) each(vkDestroyShaderModule) each(vkCreatePipelineLayout)         \
  each(vkDestroyPipelineLayout) each(vkCreateComputePipelines) each(vkDestroyPipeline) each(vkCreateQueryPool)         \
  each(vkDestroyQueryPool) each(vkGetQueryPoolResults) each(vkCmdBindPipeline) each(vkCmdPushConstants)                \
  each(vkCmdDispatch) each(vkCmdExecuteCommands) each(vkCmdPipelineBarrier) each(vkCmdCopyBuffer)                      \
  each(vkCmdFillBuffer) each(vkCmdResetQueryPool) each(vkCmdWriteTimestamp)
// clang-format on

namespace weft::detail::vulkan {
inline constexpr std::uint32_t least_version = VK_API_VERSION_1_2;

struct functions {
#define WEFT_VULKAN_MEMBER(name) PFN_##name name = nullptr;
  WEFT_VULKAN_INSTANCE_FUNCTIONS(WEFT_VULKAN_MEMBER)
  WEFT_VULKAN_DEVICE_FUNCTIONS(WEFT_VULKAN_MEMBER)
#undef WEFT_VULKAN_MEMBER
};

/// One of Vulkan's structures, with zeros in all but its type.
template <class Structure>
Structure blank(VkStructureType type) {
  Structure made{};
  made.sType = type;
  return made;
}

/// All that `ask(&count, items)` lists.
template <class Item>
std::vector<Item> listed_by(const auto& ask) {
  std::uint32_t count = 0;
  ask(&count, nullptr);
  std::vector<Item> items(count);
  if (count != 0) ask(&count, items.data());
  items.resize(count);
  return items;
}

inline std::string version_text(std::uint32_t version) {
  return concat(VK_API_VERSION_MAJOR(version), ".", VK_API_VERSION_MINOR(version));
}

inline bool lacks_memory(VkResult result) {
  return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
         result == VK_ERROR_TOO_MANY_OBJECTS || result == VK_ERROR_MEMORY_MAP_FAILED;
}

WEFT_COLD inline std::string describe(VkResult result, const char* action) {
  const char* const meaning = lacks_memory(result)                       ? " (out of memory)"
                              : result == VK_ERROR_DEVICE_LOST           ? " (the device was lost)"
                              : result == VK_ERROR_INCOMPATIBLE_DRIVER   ? " (no compatible driver)"
                              : result == VK_ERROR_INITIALIZATION_FAILED ? " (it could not start)"
                                                                         : "";
  return concat(action, " gave Vulkan error ", static_cast<int>(result), meaning);
}
}  // namespace weft::detail::vulkan
