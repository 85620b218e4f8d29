// A SPIR-V module with its pipelines, and a launch of it as Vulkan takes one.
#pragma once

#include <weft/runtime/launch_limits.hpp>
#include <weft/vulkan/context.hpp>
#include <weft/vulkan/memory.hpp>
#include <weft/vulkan/module.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace weft::detail::vulkan {
class WEFT_SHARED kernel final : public loaded_kernel {
 public:
  using pipeline = std::shared_ptr<const VkPipeline>;

  kernel(context& home, std::span<const std::uint32_t> words, std::string label)
      : home_(home), outline_(words), label_(std::move(label)) {
    largest_group = home.facts.capabilities.largest_group;
    fixed_shared_bytes = outline_.fixed_shared_bytes;
    const VkShaderModuleCreateInfo description{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                               words.size_bytes(), words.data()};
    module_ =
        home.make(home.vk.vkCreateShaderModule, home.vk.vkDestroyShaderModule, description, "vkCreateShaderModule");
    if (outline_.constants.empty()) pipeline_for({.group_size = outline_.group_size}, {});
  }

  /// Builds it at first use. Throws if the shape is over a limit.
  pipeline pipeline_for(const launch_shape& shape, std::span<const std::uint64_t> slots) const {
    launch_shape declared = shape;  // with only that constant to go by, each array has the bytes of them all
    if (std::ranges::binary_search(outline_.constants, shared_bytes_constant))
      declared.shared_bytes *= outline_.sized_arrays;
    check_limits(home_.facts, declared, largest_group, fixed_shared_bytes);
    std::vector<std::uint32_t> values;
    std::array<unsigned, 3> group_size = outline_.group_size;
    for (const std::uint32_t each : outline_.constants) {
      if (each < shared_bytes_constant) values.push_back(group_size[each] = shape.group_size[each]);
      else if (each == shared_bytes_constant) values.push_back(static_cast<std::uint32_t>(shape.shared_bytes));
      else if (each - first_argument_constant >= slots.size()) internal_error("a kernel has too few arguments");
      else values.push_back(static_cast<std::uint32_t>(slots[each - first_argument_constant]));
    }
    if (group_size != shape.group_size) internal_error("a kernel was built for another size of group");

    const std::scoped_lock lock(mutex_);
    if (const auto known = pipelines_.find(values); known != pipelines_.end()) return known->second;
    if (pipelines_.size() == most_pipelines) pipelines_.clear();
    return pipelines_.emplace(values, built_with(values)).first->second;
  }

  /// True once after each new pipeline.
  [[nodiscard]] bool take_novelty() const { return is_novel_.exchange(false); }

 private:
  /// Each size of shared memory is another pipeline, and a program may go through any number of them.
  static constexpr std::size_t most_pipelines = 64;

  pipeline built_with(std::span<const std::uint32_t> values) const {
    std::vector<VkSpecializationMapEntry> places;
    for (const std::uint32_t each : outline_.constants)
      places.push_back({each, static_cast<std::uint32_t>(places.size() * sizeof(each)), sizeof(each)});
    const VkSpecializationInfo constants{static_cast<std::uint32_t>(places.size()), places.data(), values.size_bytes(),
                                         values.data()};
    auto description = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    description.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                         nullptr,
                         0,
                         VK_SHADER_STAGE_COMPUTE_BIT,
                         *module_,
                         "main",
                         places.empty() ? nullptr : &constants};
    description.layout = home_.layout();
    VkPipeline made = VK_NULL_HANDLE;
    home_.check(home_.vk.vkCreateComputePipelines(home_.device(), VK_NULL_HANDLE, 1, &description, nullptr, &made),
                concat("the driver could not build ", label_, ": vkCreateComputePipelines").c_str());
    is_novel_ = true;
    return home_.own(made,
                     [&home = home_](VkPipeline each) { home.vk.vkDestroyPipeline(home.device(), each, nullptr); });
  }

  context& home_;
  module_outline outline_;
  std::string label_;
  std::shared_ptr<const VkShaderModule> module_;
  mutable std::mutex mutex_;
  mutable std::map<std::vector<std::uint32_t>, pipeline> pipelines_;
  mutable std::atomic<bool> is_novel_ = false;
};

/// Each argument is a slot of 8 bytes: an array's address, or a value. The slots are the push constants if they fit,
/// and otherwise lie in memory, whose address is the one push constant.
struct dispatch {
  dispatch(const loaded_kernel& loaded, const launch_shape& shape, std::span<const kernel_argument> arguments)
      : groups(shape.groups) {
    slots.reserve(arguments.size());
    for (const kernel_argument& each : arguments) {
      if (each.bytes != nullptr || each.is_shared) internal_error("a Vulkan kernel takes only arrays and numbers");
      slots.push_back(each.memory != nullptr ? region_of(*each.memory).address : each.value);
      if (each.memory != nullptr) accesses.push_back({slots.back(), region_of(*each.memory).bytes, !each.is_only_read});
    }
    pipeline = static_cast<const kernel&>(loaded).pipeline_for(shape, slots);
  }

  /// The memory for slots that are not push constants, if there are such.
  [[nodiscard]] region spill(const context& home, heap& memory) const {
    const std::size_t bytes = slots.size() * sizeof(slots[0]);
    if (bytes <= push_constant_bytes) return {};
    const std::optional<region> found = memory.find_room(bytes, memory_kind::host_visible);
    if (!found) fail("out of memory on ", home.facts.description, ": no room for ", bytes, " bytes of arguments");
    std::memcpy(found->mapped, slots.data(), bytes);
    return *found;
  }

  void record(const context& home, VkCommandBuffer commands, const region& spilled) const {
    const std::span<const std::uint64_t> constants = spilled.owner ? std::span(&spilled.address, 1) : std::span(slots);
    home.vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline);
    if (!constants.empty())
      home.vk.vkCmdPushConstants(commands, home.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 static_cast<std::uint32_t>(constants.size_bytes()), constants.data());
    home.vk.vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
  }

  friend bool operator==(const dispatch&, const dispatch&) = default;

  kernel::pipeline pipeline;
  std::array<unsigned, 3> groups;
  std::vector<std::uint64_t> slots;
  std::vector<access> accesses;
};
}  // namespace weft::detail::vulkan
