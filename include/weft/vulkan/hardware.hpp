// What a physical device tells of itself, before it is started.
#pragma once

#include <weft/vulkan/features.hpp>
#include <weft/vulkan/functions.hpp>

#include <string>
#include <tuple>
#include <vector>

namespace weft::detail::vulkan {
struct hardware {
  /// Throws, and says why, if weft cannot use it.
  hardware(const functions& loaded, VkInstance owner, VkPhysicalDevice physical)
      : vk(loaded), instance(owner), handle(physical) {
    vk.vkGetPhysicalDeviceProperties(handle, &properties);
    if (properties.apiVersion < least_version)
      fail(name(), " has Vulkan ", version_text(properties.apiVersion), ", not ", version_text(least_version));
    extensions = listed_by<VkExtensionProperties>([&](std::uint32_t* count, VkExtensionProperties* all) {
      vk.vkEnumerateDeviceExtensionProperties(handle, nullptr, count, all);
    });
    feature_chain offered(has(VK_KHR_SHADER_CLOCK_EXTENSION_NAME));
    vk.vkGetPhysicalDeviceFeatures2(handle, &offered.first);
    features.add_from(&offered.first);
    if (const std::string lack = features.missing(); !lack.empty()) fail(name(), " lacks ", lack);

    families = listed_by<VkQueueFamilyProperties>([&](std::uint32_t* count, VkQueueFamilyProperties* all) {
      vk.vkGetPhysicalDeviceQueueFamilyProperties(handle, count, all);
    });
    for (std::uint32_t i = 0; i < families.size(); ++i) family = rank_of(i) > rank_of(family) ? i : family;
    if (families.empty() || !computes(family)) fail(name(), " has no queue that computes");
    vk.vkGetPhysicalDeviceMemoryProperties(handle, &memory);
    ask_for_more();
  }

  [[nodiscard]] std::string name() const { return static_cast<const char*>(properties.deviceName); }
  [[nodiscard]] bool has(std::string_view extension) const { return lists(extensions, extension); }
  [[nodiscard]] bool is_lavapipe() const { return version_1_2.driverID == VK_DRIVER_ID_MESA_LLVMPIPE; }
  [[nodiscard]] bool is_molten() const { return version_1_2.driverID == VK_DRIVER_ID_MOLTENVK; }
  [[nodiscard]] bool computes(std::uint32_t which) const {
    return which < families.size() && (families[which].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  }

  functions vk;
  VkInstance instance;
  VkPhysicalDevice handle;
  std::vector<VkExtensionProperties> extensions;
  feature_set features;  ///< those that weft may use
  std::vector<VkQueueFamilyProperties> families;
  std::uint32_t family = 0;  ///< of both lanes' queues, so that no buffer changes its owner
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  VkPhysicalDeviceVulkan11Properties version_1_1 =
      blank<VkPhysicalDeviceVulkan11Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  VkPhysicalDeviceVulkan12Properties version_1_2 =
      blank<VkPhysicalDeviceVulkan12Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  VkDeviceSize largest_buffer = UINT64_MAX;
  unsigned units = 0, lanes_per_unit = 0;  ///< only some vendors tell

 private:
  /// Best is a clock, then a queue for each lane, then to stay out of the way of drawing.
  [[nodiscard]] std::tuple<bool, bool, bool, bool> rank_of(std::uint32_t which) const {
    const VkQueueFamilyProperties& each = families[which];
    return {computes(which), each.timestampValidBits != 0, each.queueCount > 1,
            (each.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0};
  }

  void ask_for_more() {
    const auto ask = [&](auto answer) {
      auto all = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
      all.pNext = &answer;
      vk.vkGetPhysicalDeviceProperties2(handle, &all);
      return answer;
    };
    version_1_1 = ask(version_1_1);
    version_1_2 = ask(version_1_2);
    if (has(VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
      largest_buffer =
          ask(blank<VkPhysicalDeviceMaintenance4Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES))
              .maxBufferSize;
    if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
      units = ask(blank<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
                      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV))
                  .shaderSMCount;
      lanes_per_unit = 64;  // the fewer of the two that `nvidia_lanes` gives
    } else if (has(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) {
      const auto cores = ask(
          blank<VkPhysicalDeviceShaderCorePropertiesAMD>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD));
      units = cores.shaderEngineCount * cores.shaderArraysPerEngineCount * cores.computeUnitsPerShaderArray;
      lanes_per_unit = 64;  // four SIMD units of 16 lanes, or two of 32
    }
  }
};
}  // namespace weft::detail::vulkan
