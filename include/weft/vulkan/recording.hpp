// A chain of launches as a command buffer that is recorded once, with a barrier only between launches that conflict.
#pragma once

#include <weft/vulkan/kernel.hpp>
#include <weft/vulkan/timeline.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace weft::detail::vulkan {
/// It names arrays by their addresses alone, so it keeps none alive.
struct recorded_chain {
  recorded_chain(context& home, heap& memory, std::vector<dispatch> given)
      : dispatches(std::move(given)), commands(home, VK_COMMAND_BUFFER_LEVEL_SECONDARY) {
    const auto alone = blank<VkCommandBufferInheritanceInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO);
    const VkCommandBufferBeginInfo again{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &alone};
    home.check(home.vk.vkBeginCommandBuffer(commands.handle, &again), "vkBeginCommandBuffer");
    hazards since_barrier;
    for (const dispatch& each : dispatches) {
      if (since_barrier.need_barrier(each.accesses))
        record_barrier(home.vk, commands.handle, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
      each.record(home, commands.handle, spills.emplace_back(each.spill(home, memory)));
      accesses.insert(accesses.end(), each.accesses.begin(), each.accesses.end());
    }
    home.check(home.vk.vkEndCommandBuffer(commands.handle), "vkEndCommandBuffer");
  }

  std::vector<dispatch> dispatches;
  std::vector<region> spills;
  std::vector<access> accesses;  ///< of them all
  command_list commands;
};

/// A batch that is under way shares the chain, so another can take its place at any time.
struct WEFT_SHARED recording final : recording_of_commands {
  std::shared_ptr<const recorded_chain> chain;
};
}  // namespace weft::detail::vulkan
