// Asks in a module for as much of IEEE 754 as the device offers. GLSL cannot: glslang keeps one width for each mode.
#pragma once

#include <weft/vulkan/hardware.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::detail::vulkan {
class float_controls {
 public:
  explicit float_controls(const hardware& device) {
    const VkPhysicalDeviceVulkan12Properties& has = device.version_1_2;
    add({"SignedZeroInfNanPreserve", 4466, 4461}, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        has.shaderSignedZeroInfNanPreserveFloat16, has.shaderSignedZeroInfNanPreserveFloat32,
        has.shaderSignedZeroInfNanPreserveFloat64);
    add({"RoundingModeRTE", 4467, 4462}, has.roundingModeIndependence, has.shaderRoundingModeRTEFloat16,
        has.shaderRoundingModeRTEFloat32, has.shaderRoundingModeRTEFloat64);
    keeps_subnormals =
        add({"DenormPreserve", 4464, 4459}, has.denormBehaviorIndependence, has.shaderDenormPreserveFloat16,
            has.shaderDenormPreserveFloat32, has.shaderDenormPreserveFloat64);
  }

  [[nodiscard]] std::string text() const {
    std::string all = "NoContraction Fma\n";
    for (const control& each : controls_) all += concat(each.name, " ", each.width, "\n");
    return all;
  }

  /// `words` are glslang's.
  [[nodiscard]] std::vector<std::uint32_t> applied_to(std::vector<std::uint32_t> words) const {
    enum : std::uint32_t { entry_point = 15, execution_mode = 16, capability = 17, float64 = 10 };
    keep_fma_whole(words);
    bool has_double = false;
    auto at = words.begin() + header;
    for (; (*at & 0xffff) != entry_point; at += *at >> 16)
      has_double |= (*at & 0xffff) == capability && at[1] == float64;
    std::vector<std::uint32_t> capabilities, modes;
    for (const control& each : controls_) {
      if (each.needs_double && !has_double) continue;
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
  static constexpr std::ptrdiff_t header = 5;

  /// With its numbers in the SPIR-V specification.
  struct control {
    const char* name;
    std::uint32_t capability, mode, width = 0;
    bool needs_double = false;
  };

  /// Tells whether `float` gets it. Widths that share a setting must all be given it, even those that are not used.
  bool add(control which, VkShaderFloatControlsIndependence independence, VkBool32 half, VkBool32 narrow,
           VkBool32 wide) {
    const bool is_one = independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    const bool ties_half = independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
    if (ties_half) wide &= half;
    if (is_one) narrow = wide &= narrow;
    if (narrow != 0) controls_.emplace_back(which).width = 32;
    which.needs_double = !is_one;
    if (wide != 0 && ties_half) controls_.emplace_back(which).width = 16;
    if (wide != 0) controls_.emplace_back(which).width = 64;
    return narrow != 0;
  }

  /// glslang leaves `Fma` alone even under `precise`, and without this decoration a driver may split it.
  static void keep_fma_whole(std::vector<std::uint32_t>& words) {
    enum : std::uint32_t {
      extended = 12,
      first_type = 19,
      last_type = 39,
      fma = 50,
      decorate = 71,
      no_contraction = 42
    };
    std::vector<std::uint32_t> decorations;
    auto types = words.end();
    for (auto at = words.begin() + header; at != words.end(); at += *at >> 16) {
      const std::uint32_t op = *at & 0xffff;
      if (op >= first_type && op <= last_type) types = std::min(types, at);
      if (op == extended && at[4] == fma)
        decorations.insert(decorations.end(), {3U << 16 | decorate, at[2], no_contraction});
    }
    words.insert(types, decorations.begin(), decorations.end());
  }

  std::vector<control> controls_;
};
}  // namespace weft::detail::vulkan
