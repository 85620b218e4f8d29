// The features of a device that generated kernels use: asked of a device, enabled on it, or read from the program's
// own.
#pragma once

#include <weft/vulkan/functions.hpp>

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::vulkan {
/// Those before `float64` are required.
enum class feature : std::uint8_t {
  addresses,
  int8,
  int16,
  int64,
  storage8,
  storage16,
  scalar_layout,
  float64,
  buffer_atomics64,
  shared_atomics64,
  clock,
  count
};

/// A flag in one of Vulkan's structures.
struct feature_place {
  VkStructureType structure;
  std::size_t offset;
};

/// A feature may be enabled in the structure of its version, or in that of the extension that it came from.
struct feature_entry {
  const char* name;
  feature_place usual, other;
};

// clang-format off
#define WEFT_VULKAN_PLACE(tag, type, member) \
  {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag, offsetof(VkPhysicalDevice##type, member)}
#define WEFT_VULKAN_CORE(member) \
  {#member, WEFT_VULKAN_PLACE(FEATURES_2, Features2, features.member), WEFT_VULKAN_PLACE(FEATURES_2, Features2, features.member)}
#define WEFT_VULKAN_1_2(member, tag, type) \
  {#member, WEFT_VULKAN_PLACE(VULKAN_1_2_FEATURES, Vulkan12Features, member), WEFT_VULKAN_PLACE(tag, type, member)}
inline constexpr feature_entry feature_entries[] = {
    WEFT_VULKAN_1_2(bufferDeviceAddress, BUFFER_DEVICE_ADDRESS_FEATURES, BufferDeviceAddressFeatures),
    WEFT_VULKAN_1_2(shaderInt8, SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features),
    WEFT_VULKAN_CORE(shaderInt16),
    WEFT_VULKAN_CORE(shaderInt64),
    WEFT_VULKAN_1_2(storageBuffer8BitAccess, 8BIT_STORAGE_FEATURES, 8BitStorageFeatures),
    {"storageBuffer16BitAccess", WEFT_VULKAN_PLACE(VULKAN_1_1_FEATURES, Vulkan11Features, storageBuffer16BitAccess),
                                 WEFT_VULKAN_PLACE(16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storageBuffer16BitAccess)},
    WEFT_VULKAN_1_2(scalarBlockLayout, SCALAR_BLOCK_LAYOUT_FEATURES, ScalarBlockLayoutFeatures),
    WEFT_VULKAN_CORE(shaderFloat64),
    WEFT_VULKAN_1_2(shaderBufferInt64Atomics, SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features),
    WEFT_VULKAN_1_2(shaderSharedInt64Atomics, SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features),
    {"shaderSubgroupClock", WEFT_VULKAN_PLACE(SHADER_CLOCK_FEATURES_KHR, ShaderClockFeaturesKHR, shaderSubgroupClock),
                            WEFT_VULKAN_PLACE(SHADER_CLOCK_FEATURES_KHR, ShaderClockFeaturesKHR, shaderSubgroupClock)}};
#undef WEFT_VULKAN_PLACE
#undef WEFT_VULKAN_CORE
#undef WEFT_VULKAN_1_2
// clang-format on

class feature_set {
 public:
  static constexpr auto size = static_cast<std::size_t>(feature::count);
  static_assert(std::size(feature_entries) == size);

  [[nodiscard]] bool has(feature which) const { return flags_[static_cast<std::size_t>(which)]; }

  /// Adds those that are set in a chain of structures.
  void add_from(const void* chain) {
    each_flag(chain, [&](std::size_t which, const char* flag) {
      VkBool32 value = VK_FALSE;
      std::memcpy(&value, flag, sizeof(value));
      if (value != VK_FALSE) flags_.set(which);
    });
  }

  void write_to(void* chain) const {
    each_flag(chain, [&](std::size_t which, const char* flag) {
      const VkBool32 value = flags_[which] ? VK_TRUE : VK_FALSE;
      std::memcpy(const_cast<char*>(flag), &value, sizeof(value));
    });
  }

  /// The names of the required ones that it lacks.
  [[nodiscard]] std::string missing() const {
    std::string names;
    for (std::size_t i = 0; i < static_cast<std::size_t>(feature::float64); ++i)
      if (!flags_[i]) names += concat(names.empty() ? "" : ", ", feature_entries[i].name);
    return names;
  }

 private:
  static void each_flag(const void* chain, const auto& visit) {
    for (VkBaseInStructure head{}; chain != nullptr; chain = head.pNext) {
      std::memcpy(&head, chain, sizeof(head));
      for (std::size_t i = 0; i < size; ++i)
        for (const feature_place& place : {feature_entries[i].usual, feature_entries[i].other})
          if (place.structure == head.sType) visit(i, static_cast<const char*>(chain) + place.offset);
    }
  }

  std::bitset<size> flags_;
};

/// The structures that hold every `feature`, linked, and all false.
class feature_chain {
 public:
  explicit feature_chain(bool has_clock_extension) {
    first.pNext = &version_1_1_;
    version_1_1_.pNext = &version_1_2_;
    if (has_clock_extension) version_1_2_.pNext = &clock_;
  }
  feature_chain(const feature_chain&) = delete;
  feature_chain& operator=(const feature_chain&) = delete;

  VkPhysicalDeviceFeatures2 first = blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);

 private:
  VkPhysicalDeviceVulkan11Features version_1_1_ =
      blank<VkPhysicalDeviceVulkan11Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  VkPhysicalDeviceVulkan12Features version_1_2_ =
      blank<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  VkPhysicalDeviceShaderClockFeaturesKHR clock_ =
      blank<VkPhysicalDeviceShaderClockFeaturesKHR>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR);
};

inline bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const VkExtensionProperties& each) { return name == each.extensionName; });
}
}  // namespace weft::detail::vulkan
