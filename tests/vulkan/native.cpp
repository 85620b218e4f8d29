// This file is a program that uses Vulkan itself, with its own volk and its own allocator.
// clang-format off
#include <volk.h>
#include <weft/vulkan.hpp>
#include <vk_mem_alloc.h>
// clang-format on

#include <cstdint>
#include <functional>
#include <vector>

#include "../support/programs.hpp"
#include "devices.hpp"

namespace {
using tests::values_of;
using vulkan_tests::vulkan_only;
using weft::grid;
using weft::detail::vulkan::blank;
using weft::vulkan::memory;

static_assert(!std::is_convertible_v<memory<int>, memory<float>> && !std::ranges::range<memory<int>>);

constexpr auto add = weft::kernel<"add">([](weft::thread t, weft::in<int> from, weft::inout<int> to) {
                       to[t.global_id.x] += from[t.global_id.x];
                     }).with(weft::unchecked);

/// Submits commands to the device's queue, and neither waits for them nor ends them with a barrier.
class own_commands {
 public:
  own_commands(weft::device device, const std::function<void(VkCommandBuffer)>& record)
      : on_(weft::vulkan::queue_of(device)) {
    volkInitialize();
    volkLoadInstance(on_.instance);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, on_.family};
    vkCreateCommandPool(on_.device, &pool, nullptr, &pool_);
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    vkAllocateCommandBuffers(on_.device, &one, &commands);
    const auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    vkBeginCommandBuffer(commands, &begin);
    record(commands);
    vkEndCommandBuffer(commands);
    auto submission = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    submission.commandBufferCount = 1;
    submission.pCommandBuffers = &commands;
    const auto turn = weft::vulkan::lock_queue(device);
    REQUIRE(vkQueueSubmit(on_.handle, 1, &submission, VK_NULL_HANDLE) == VK_SUCCESS);
  }
  own_commands(const own_commands&) = delete;
  own_commands& operator=(const own_commands&) = delete;
  ~own_commands() {
    vkQueueWaitIdle(on_.handle);
    vkDestroyCommandPool(on_.device, pool_, nullptr);
  }

 private:
  weft::vulkan::queue on_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
};

/// A VkDevice with just the features that weft needs, each in the structure of its extension.
struct own_device {
  own_device() {
    volkInitialize();
    volkLoadInstance(queue.instance);
    core.shaderInt16 = core.shaderInt64 = addresses.bufferDeviceAddress = bytes.shaderInt8 = VK_TRUE;
    storage8.storageBuffer8BitAccess = storage16.storageBuffer16BitAccess = scalars.scalarBlockLayout = VK_TRUE;
    description.pEnabledFeatures = &core;
    description.pNext = &addresses, addresses.pNext = &bytes, bytes.pNext = &storage8;
    storage8.pNext = &storage16, storage16.pNext = &scalars;
    const float priority = 1;
    const VkDeviceQueueCreateInfo one{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queue.family, 1, &priority};
    description.queueCreateInfoCount = 1;
    description.pQueueCreateInfos = &one;
    REQUIRE(vkCreateDevice(queue.physical_device, &description, nullptr, &queue.device) == VK_SUCCESS);
    vkGetDeviceQueue(queue.device, queue.family, 0, &queue.handle);

    VmaVulkanFunctions finders{};
    finders.vkGetInstanceProcAddr = vkGetInstanceProcAddr;
    finders.vkGetDeviceProcAddr = vkGetDeviceProcAddr;
    VmaAllocatorCreateInfo settings{};
    settings.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
    settings.physicalDevice = queue.physical_device, settings.device = queue.device, settings.instance = queue.instance;
    settings.pVulkanFunctions = &finders;
    settings.vulkanApiVersion = VK_API_VERSION_1_2;
    REQUIRE(vmaCreateAllocator(&settings, &allocator) == VK_SUCCESS);
    auto shape = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    shape.size = 16 * sizeof(int);
    shape.usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                  VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VmaAllocationCreateInfo wish{};
    wish.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    wish.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VmaAllocationInfo found{};
    REQUIRE(vmaCreateBuffer(allocator, &shape, &wish, &buffer, &place, &found) == VK_SUCCESS);
    mapped = static_cast<int*>(found.pMappedData);
  }
  own_device(const own_device&) = delete;
  own_device& operator=(const own_device&) = delete;

  /// The validation layers report whatever weft has left on it.
  ~own_device() {
    vmaDestroyBuffer(allocator, buffer, place);
    vmaDestroyAllocator(allocator);
    vkDestroyDevice(queue.device, nullptr);
  }

  weft::vulkan::queue queue = weft::vulkan::queue_of(weft::default_device());
  VkDeviceCreateInfo description = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  VkPhysicalDeviceFeatures core{};
#define FEATURES(name, tag, type)         \
  VkPhysicalDevice##type##Features name = \
      blank<VkPhysicalDevice##type##Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag##_FEATURES)
  FEATURES(addresses, BUFFER_DEVICE_ADDRESS, BufferDeviceAddress);
  FEATURES(bytes, SHADER_FLOAT16_INT8, ShaderFloat16Int8);
  FEATURES(storage8, 8BIT_STORAGE, 8BitStorage);
  FEATURES(storage16, 16BIT_STORAGE, 16BitStorage);
  FEATURES(scalars, SCALAR_BLOCK_LAYOUT, ScalarBlockLayout);
#undef FEATURES
  VmaAllocator allocator = nullptr;
  VmaAllocation place = nullptr;
  VkBuffer buffer = VK_NULL_HANDLE;
  int* mapped = nullptr;
};
}  // namespace

TEST_CASE("a buffer lends its VkBuffer, and a device its queue" * vulkan_only()) {
  const weft::device device = weft::default_device();
  CHECK(weft::vulkan::device_on(weft::vulkan::queue_of(device), {}) == device);
  weft::buffer<int> from{1, 2, 3, 4}, to(4);
  from.write()[1] = 7;
  const memory<const int> source = weft::vulkan::read(device, from.slice(1, 2));
  const memory<int> target = weft::vulkan::write(device, to.slice(2, 2));
  CHECK(source.address - weft::vulkan::read(device, from).address == sizeof(int));
  const own_commands copy(device, [&](VkCommandBuffer commands) {
    const VkBufferCopy bytes{source.offset, target.offset, source.size * sizeof(int)};
    vkCmdCopyBuffer(commands, source.handle, target.handle, 1, &bytes);
  });
  CHECK(values_of(to) == std::vector{0, 0, 7, 3});

  CHECK(weft::vulkan::read(device, weft::buffer<int>()).handle == VK_NULL_HANDLE);
  CHECK_REFUSED(weft::vulkan::read(weft::device("cpu"), from), "Vulkan", "cpu");
  CHECK_REFUSED(weft::vulkan::give_back(device), "weft's own");
}

TEST_CASE("weft works on a program's own VkBuffer, in its own device and queue, and gives them back" * vulkan_only()) {
  own_device own;
  own.storage8.storageBuffer8BitAccess = VK_FALSE;
  CHECK_REFUSED(weft::vulkan::device_on(own.queue, own.description), "made without storageBuffer8BitAccess");
  own.storage8.storageBuffer8BitAccess = VK_TRUE;
  weft::vulkan::queue wrong = own.queue;
  wrong.family = 99;
  CHECK_REFUSED(weft::vulkan::device_on(wrong, own.description), "family 99");
  CHECK_REFUSED(weft::vulkan::device_on({}, own.description), "null handle");

  const weft::device device = weft::vulkan::device_on(own.queue, own.description);
  CHECK(weft::vulkan::device_on(own.queue, own.description) == device);
  CHECK(!device.capabilities().double_precision);
  weft::buffer<int> stays{1, 2, 3, 4};
  {
    const own_commands fill(
        device, [&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, own.buffer, 0, VK_WHOLE_SIZE, 5); });
    weft::buffer<int> borrowed = weft::vulkan::borrow(device, memory<int>{own.buffer, 4, 16});
    add.on(device)(grid(4), stays, borrowed);
    CHECK(std::vector(own.mapped + 3, own.mapped + 9) == std::vector{5, 6, 7, 8, 9, 5});
    CHECK(values_of(weft::vulkan::borrow(device, memory<const int>{own.buffer, 5})) == std::vector{5, 5, 5, 5, 6});
    weft::queue timed(device);
    CHECK(timed.submit(add.plan(grid(4), borrowed, stays)).elapsed().count() > 0);
  }
  CHECK_REFUSED(weft::vulkan::borrow(device, memory<int>{VK_NULL_HANDLE, 1}), "null VkBuffer");
  CHECK_REFUSED(weft::vulkan::borrow(device, memory<int>{own.buffer, 1 << 20}), "4194304 bytes from 0");
  CHECK_REFUSED(weft::vulkan::borrow(device, memory<int>{own.buffer, 1, 4}), "multiple of 16");

  CHECK(values_of(stays) == std::vector{7, 9, 11, 13});
  weft::vulkan::give_back(device);
  weft::vulkan::give_back(device);
  CHECK_REFUSED(add.on(device)(grid(4), stays, stays), "given back");
}

TEST_CASE("a graph on Vulkan is recorded once, with barriers only between jobs that conflict" * vulkan_only()) {
  const weft::buffer<int> a{1, 2, 3};
  weft::buffer<int> b(4), c(5);
  weft::graph graph;
  graph.add(add.plan(grid(3), a, b));
  graph.add(add.plan(grid(2), a, c));
  graph.add(add.plan(grid(4), b, c));
  const vulkan_tests::chain_log log(weft::detail::vulkan::driver_of(weft::default_device()).own_context());
  for (int run = 0; run < 3; ++run) graph.run().wait();
  CHECK(vulkan_tests::chain_log::take() == "[DD|D");
  CHECK(values_of(c) == std::vector{9, 18, 18, 0, 0});
}

TEST_CASE("Vulkan takes no hand-written source, and says which devices it leaves out" * vulkan_only()) {
  CHECK_REFUSED(weft::program(weft::default_device(), "void main() {}"), "takes no hand-written source");
  CHECK(weft::vulkan::left_out() == vulkan_tests::found().reason);
}
