// Drivers of a test's own, on the first Vulkan device, whose functions the test may replace.
#pragma once

#include <doctest/doctest.h>
#include <weft/vulkan/discover.hpp>

#include <string>

#include "../support/harness.hpp"

namespace vulkan_tests {
namespace vulkan = weft::detail::vulkan;

inline doctest::skip vulkan_only() { return {!tests::is_run_on("vulkan")}; }

inline const weft::detail::discovery& found() {
  static const auto* const devices = new weft::detail::discovery(vulkan::discover());
  return *devices;
}

inline vulkan::hardware first_hardware() {
  return static_cast<vulkan::driver&>(*found().drivers.at(0)).own_context().physical;
}

/// For a replacement to call.
inline const vulkan::functions& real() {
  static const vulkan::functions loaded = first_hardware().vk;
  return loaded;
}

/// It claims memory of its own, so it stages its copies as on a discrete GPU.
inline vulkan::hardware as_discrete(vulkan::hardware physical) {
  physical.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  return physical;
}

/// Like any driver, it is never destroyed.
inline vulkan::driver& started(vulkan::hardware physical) {
  static auto* const all = new std::vector<vulkan::driver*>;
  all->push_back(new vulkan::driver(std::move(physical)));
  all->back()->wait(weft::detail::lane::main);
  return *all->back();
}

/// Notes what is recorded for a chain: `[` as it starts, `D` for a dispatch and `|` for a barrier.
class chain_log {
 public:
  explicit chain_log(vulkan::context& home) : home_(home) {
    real_ = home.vk;
    text_.clear();
    home.vk.vkBeginCommandBuffer = [](VkCommandBuffer commands, const VkCommandBufferBeginInfo* how) {
      if (how->pInheritanceInfo != nullptr) chain_ = commands, text_ += '[';
      else if (commands == chain_) chain_ = VK_NULL_HANDLE;
      return real_.vkBeginCommandBuffer(commands, how);
    };
    home.vk.vkCmdDispatch = [](VkCommandBuffer commands, auto... groups) {
      if (commands == chain_) text_ += 'D';
      real_.vkCmdDispatch(commands, groups...);
    };
    home.vk.vkCmdPipelineBarrier = [](VkCommandBuffer commands, auto... rest) {
      if (commands == chain_) text_ += '|';
      real_.vkCmdPipelineBarrier(commands, rest...);
    };
  }
  chain_log(const chain_log&) = delete;
  chain_log& operator=(const chain_log&) = delete;
  ~chain_log() { home_.vk = real_; }

  static std::string take() { return std::exchange(text_, {}); }

 private:
  vulkan::context& home_;
  static inline vulkan::functions real_;
  static inline VkCommandBuffer chain_ = VK_NULL_HANDLE;
  static inline std::string text_;
};
}  // namespace vulkan_tests
