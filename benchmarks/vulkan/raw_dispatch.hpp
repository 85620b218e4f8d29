// A hand-written shader on the raw API, with its one dispatch recorded beforehand.
#pragma once

#include <weft/vulkan.hpp>

#include <array>
#include <stdexcept>
#include <string>

// The loader is not linked.
#define BENCH_VULKAN(name) reinterpret_cast<PFN_##name>(find_(queue_.device, #name))

namespace bench {
class raw_dispatch {
 public:
  using array = weft::vulkan::memory<float>;

  /// The shader has the `arrays` both as bindings and as addresses in its push constants, where `factor` follows them.
  raw_dispatch(const weft::device& device, const std::string& shader, const std::array<array, 3>& arrays, float factor,
               unsigned groups)
      : device_(device) {
    make_layout();
    make_pipeline(shader);
    record(bind(arrays), {{arrays[0].address, arrays[1].address, arrays[2].address}, factor}, groups);
    const auto fence = blank<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
    check(BENCH_VULKAN(vkCreateFence)(queue_.device, &fence, nullptr, &done_));
  }
  raw_dispatch(const raw_dispatch&) = delete;
  raw_dispatch& operator=(const raw_dispatch&) = delete;

  ~raw_dispatch() {
    BENCH_VULKAN(vkDestroyFence)(queue_.device, done_, nullptr);
    BENCH_VULKAN(vkDestroyCommandPool)(queue_.device, command_pool_, nullptr);
    BENCH_VULKAN(vkDestroyDescriptorPool)(queue_.device, set_pool_, nullptr);
    BENCH_VULKAN(vkDestroyPipeline)(queue_.device, pipeline_, nullptr);
    BENCH_VULKAN(vkDestroyPipelineLayout)(queue_.device, layout_, nullptr);
    BENCH_VULKAN(vkDestroyDescriptorSetLayout)(queue_.device, set_layout_, nullptr);
  }

  /// Submits it, and waits.
  void operator()() const {
    auto work = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    work.commandBufferCount = 1;
    work.pCommandBuffers = &commands_;
    const auto lock = weft::vulkan::lock_queue(device_);
    check(submit_(queue_.handle, 1, &work, done_));
    check(wait_(queue_.device, 1, &done_, VK_TRUE, UINT64_MAX));
    check(reset_(queue_.device, 1, &done_));
  }

 private:
  struct pushed {
    VkDeviceAddress addresses[3];
    float factor;
  };

  template <class Structure>
  static Structure blank(VkStructureType type) {
    return weft::detail::vulkan::blank<Structure>(type);
  }

  static void check(VkResult result) {
    if (result != VK_SUCCESS) throw std::runtime_error("a hand-written shader met error " + std::to_string(result));
  }

  void make_layout() {
    VkDescriptorSetLayoutBinding bindings[3];
    for (unsigned i = 0; i < 3; ++i)
      bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
    const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 3,
                                              bindings};
    check(BENCH_VULKAN(vkCreateDescriptorSetLayout)(queue_.device, &set, nullptr, &set_layout_));
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(pushed)};
    const VkPipelineLayoutCreateInfo all{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout_, 1, &range};
    check(BENCH_VULKAN(vkCreatePipelineLayout)(queue_.device, &all, nullptr, &layout_));
  }

  void make_pipeline(const std::string& shader) {
    weft::detail::kernel_source source;
    source.text = shader;
    const std::vector<std::uint32_t> words = weft::detail::vulkan::spirv_of(source, "");
    const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        words.size() * sizeof(words[0]), words.data()};
    VkShaderModule built = VK_NULL_HANDLE;
    check(BENCH_VULKAN(vkCreateShaderModule)(queue_.device, &code, nullptr, &built));
    auto whole = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    whole.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                   nullptr,
                   0,
                   VK_SHADER_STAGE_COMPUTE_BIT,
                   built,
                   "main",
                   nullptr};
    whole.layout = layout_;
    check(BENCH_VULKAN(vkCreateComputePipelines)(queue_.device, VK_NULL_HANDLE, 1, &whole, nullptr, &pipeline_));
    BENCH_VULKAN(vkDestroyShaderModule)(queue_.device, built, nullptr);
  }

  VkDescriptorSet bind(const std::array<array, 3>& arrays) {
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 3};
    const VkDescriptorPoolCreateInfo pool{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
    check(BENCH_VULKAN(vkCreateDescriptorPool)(queue_.device, &pool, nullptr, &set_pool_));
    const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, set_pool_, 1,
                                          &set_layout_};
    VkDescriptorSet set = VK_NULL_HANDLE;
    check(BENCH_VULKAN(vkAllocateDescriptorSets)(queue_.device, &one, &set));
    for (unsigned i = 0; i < 3; ++i) {
      const VkDescriptorBufferInfo part{arrays[i].handle, arrays[i].offset, arrays[i].size * sizeof(float)};
      const VkWriteDescriptorSet write{
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, i, 0, 1, size.type, nullptr, &part, nullptr};
      BENCH_VULKAN(vkUpdateDescriptorSets)(queue_.device, 1, &write, 0, nullptr);
    }
    return set;
  }

  void record(VkDescriptorSet set, const pushed& constants, unsigned groups) {
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, queue_.family};
    check(BENCH_VULKAN(vkCreateCommandPool)(queue_.device, &pool, nullptr, &command_pool_));
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, command_pool_,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(BENCH_VULKAN(vkAllocateCommandBuffers)(queue_.device, &one, &commands_));
    const auto start = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    check(BENCH_VULKAN(vkBeginCommandBuffer)(commands_, &start));
    const auto barrier = [&] {
      const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
      BENCH_VULKAN(vkCmdPipelineBarrier)(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0,
                                         nullptr, 0, nullptr);
    };
    barrier();
    BENCH_VULKAN(vkCmdBindPipeline)(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
    BENCH_VULKAN(vkCmdBindDescriptorSets)(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set, 0, nullptr);
    BENCH_VULKAN(vkCmdPushConstants)(commands_, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(pushed), &constants);
    BENCH_VULKAN(vkCmdDispatch)(commands_, groups, 1, 1);
    barrier();
    check(BENCH_VULKAN(vkEndCommandBuffer)(commands_));
  }

  weft::device device_;
  weft::vulkan::queue queue_ = weft::vulkan::queue_of(device_);
  PFN_vkGetDeviceProcAddr find_ = weft::detail::vulkan::instance_functions(queue_.instance).vkGetDeviceProcAddr;
  PFN_vkQueueSubmit submit_ = BENCH_VULKAN(vkQueueSubmit);
  PFN_vkWaitForFences wait_ = BENCH_VULKAN(vkWaitForFences);
  PFN_vkResetFences reset_ = BENCH_VULKAN(vkResetFences);
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  VkDescriptorPool set_pool_ = VK_NULL_HANDLE;
  VkCommandPool command_pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence done_ = VK_NULL_HANDLE;
};
}  // namespace bench

#undef BENCH_VULKAN
