// Asks in a module for as much of IEEE 754 as the device offers. GLSL cannot: glslang keeps one width for each mode.
#pragma once

#include <weft/vulkan/hardware.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace weft::detail::vulkan {
class float_controls {
 public:
  explicit float_controls(const hardware& device) {
    const VkPhysicalDeviceVulkan12Properties& has = device.version_1_2;
    add({"SignedZeroInfNanPreserve", 4466, 4461}, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        has.shaderSignedZeroInfNanPreserveFloat32 != 0, has.shaderSignedZeroInfNanPreserveFloat64 != 0);
    add({"RoundingModeRTE", 4467, 4462}, has.roundingModeIndependence, has.shaderRoundingModeRTEFloat32 != 0,
        has.shaderRoundingModeRTEFloat64 != 0);
    keeps_subnormals = add({"DenormPreserve", 4464, 4459}, has.denormBehaviorIndependence,
                           has.shaderDenormPreserveFloat32 != 0, has.shaderDenormPreserveFloat64 != 0);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const control& each : controls_) all += concat(each.name, " ", each.width, "\n");
    return all;
  }

  /// `words` are glslang's.
  [[nodiscard]] std::vector<std::uint32_t> applied_to(std::vector<std::uint32_t> words) const {
    enum : std::uint32_t { header = 5, entry_point = 15, execution_mode = 16, capability = 17, float64 = 10 };
    bool has_double = false;
    auto at = words.begin() + header;
    for (; (*at & 0xffff) != entry_point; at += *at >> 16)
      has_double |= (*at & 0xffff) == capability && at[1] == float64;
    std::vector<std::uint32_t> capabilities, modes;
    for (const control& each : controls_) {
      if (each.width == 64 && !has_double) continue;
      if (capabilities.empty() || capabilities.back() != each.capability)
        capabilities.insert(capabilities.end(), {2U << 16 | capability, each.capability});
      modes.insert(modes.end(), {4U << 16 | execution_mode, at[2], each.mode, each.width});
    }
    words.insert(at + (*at >> 16), modes.begin(), modes.end());
    words.insert(words.begin() + header, capabilities.begin(), capabilities.end());
    return words;
  }

  bool keeps_subnormals;  ///< of `float`

 private:
  /// With its numbers in the SPIR-V specification.
  struct control {
    const char* name;
    std::uint32_t capability, mode, width = 0;
  };

  /// Tells whether `float` gets it. Some devices have one setting for all widths.
  bool add(control which, VkShaderFloatControlsIndependence independence, bool narrow, bool wide) {
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE && !(narrow && wide)) return false;
    if (narrow) controls_.emplace_back(which).width = 32;
    if (wide) controls_.emplace_back(which).width = 64;
    return narrow;
  }

  std::vector<control> controls_;
};
}  // namespace weft::detail::vulkan
