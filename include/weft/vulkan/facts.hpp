#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/patterns/machine.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/vulkan/compiler.hpp>
#include <weft/vulkan/float_controls.hpp>
#include <weft/vulkan/hardware.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <thread>

namespace weft::detail::vulkan {
inline constexpr std::size_t block_alignment = 128;

/// A GPU that does not tell its compute units gets these. They size its grids, for which too many do little harm.
inline constexpr unsigned assumed_discrete_units = 32, assumed_integrated_units = 16;

/// lavapipe ends a shader's loops after this many iterations, without a word.
inline constexpr std::size_t lavapipe_longest_loop = 65'535;

inline std::string vendor_of(const hardware& device) {
  switch (device.properties.vendorID) {
    case 0x1002: return "AMD";
    case 0x1010: return "Imagination";
    case 0x106b: return "Apple";
    case 0x10de: return "NVIDIA";
    case 0x13b5: return "Arm";
    case 0x14e4: return "Broadcom";
    case 0x5143: return "Qualcomm";
    case 0x8086: return "Intel";
    case VK_VENDOR_ID_MESA: return "Mesa";
    default: return concat("vendor ", device.properties.vendorID);
  }
}

inline device_capabilities capabilities_of(const hardware& device) {
  const feature_set& features = device.features;
  return {
      .double_precision = features.has(feature::float64),
      .exact_division = true,                                                         // generated source sees to that
      .subnormals = float_controls(device).keeps_subnormals || device.is_lavapipe(),  // it does, unasked
      .wide_atomics = features.has(feature::buffer_atomics64) && features.has(feature::shared_atomics64),
      .clock = features.has(feature::clock),
      .largest_group =
          std::min(device.properties.limits.maxComputeWorkGroupInvocations, device_capabilities{}.largest_group),
      .shared_bytes = device.properties.limits.maxComputeSharedMemorySize,
      .host_visible_memory = true,  // every device has a type that is host-visible and coherent
      .persistent_rings = false,
      .longest_loop = device.is_lavapipe() ? lavapipe_longest_loop : SIZE_MAX,
  };
}

inline device_facts facts_of(const hardware& device) {
  const VkPhysicalDeviceProperties& about = device.properties;
  const bool is_processor = about.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  const bool shares_memory = is_processor || about.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  VkDeviceSize heap = 0;
  for (const VkMemoryHeap& each : std::span(device.memory.memoryHeaps, device.memory.memoryHeapCount))
    if (shares_memory || (each.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) heap = std::max(heap, each.size);
  const std::string description =
      concat(device.name(), " (Vulkan, ", static_cast<const char*>(device.version_1_2.driverName), " ",
             static_cast<const char*>(device.version_1_2.driverInfo), ")");
  const device_capabilities capabilities = capabilities_of(device);
  const auto at_most = [](std::span<const std::uint32_t, 3> sizes, unsigned limit) {
    return std::array{std::min(sizes[0], limit), std::min(sizes[1], limit), std::min(sizes[2], limit)};
  };
  return {
      .language = dialect::vulkan,
      .description = description,
      .identity = concat(description, "; device ", about.vendorID, ":", about.deviceID, "; driver ",
                         about.driverVersion, "; ", compiler_version()),
      .capabilities = capabilities,
      .is_processor = is_processor,
      .compute_units = is_processor        ? std::max(std::thread::hardware_concurrency(), 1U)
                       : device.units != 0 ? device.units
                       : shares_memory     ? assumed_integrated_units
                                           : assumed_discrete_units,
      .largest_group_size = at_most(about.limits.maxComputeWorkGroupSize, capabilities.largest_group),
      .most_groups = at_most(about.limits.maxComputeWorkGroupCount, INT32_MAX),
      .fixed_shared_bytes = capabilities.shared_bytes,
      .kind = is_processor                                        ? device_kind::cpu
              : about.deviceType == VK_PHYSICAL_DEVICE_TYPE_OTHER ? device_kind::other
                                                                  : device_kind::gpu,
      .vendor = vendor_of(device),
      .platform = "Vulkan",
      .memory_bytes = heap,
      .largest_allocation =
          std::min({heap, device.version_1_1.maxMemoryAllocationSize, device.largest_buffer}) - 2 * block_alignment,
      .part_alignment = patterns::widest_access,
      .shares_host_memory = shares_memory,
      .lanes_per_unit = is_processor ? device.version_1_1.subgroupSize : device.lanes_per_unit,
      .uuid = std::bit_cast<device_uuid>(device.version_1_1.deviceUUID),
  };
}
}  // namespace weft::detail::vulkan
