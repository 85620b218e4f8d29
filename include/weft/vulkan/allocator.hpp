// Buffers with their memory, from the Vulkan Memory Allocator.
#pragma once

#include <weft/vulkan/functions.hpp>
#include <weft/vulkan/vma.inl>

#include <memory>

namespace weft::detail::vulkan {
/// Any thread may call it. It is virtual so that whichever file's copy of the library made it also does all its work.
class WEFT_SHARED allocator {
 public:
  struct buffer {
    VkBuffer handle = VK_NULL_HANDLE;
    void* place = nullptr;             ///< the library's record of it
    char* mapped = nullptr;            ///< if its memory is host-visible and coherent
    VkMemoryPropertyFlags traits = 0;  ///< of its memory
  };

  struct wish {
    VkMemoryPropertyFlags required, preferred;
    bool maps;
  };

  virtual ~allocator() = default;
  virtual VkResult create(const VkBufferCreateInfo& description, const wish& memory, VkDeviceSize alignment,
                          buffer& made) = 0;
  virtual void destroy(const buffer& made) = 0;
};

namespace vma {
namespace {
struct own_allocator final : allocator {
  ~own_allocator() override {
    if (handle != nullptr) vmaDestroyAllocator(handle);
  }

  VkResult create(const VkBufferCreateInfo& description, const wish& memory, VkDeviceSize alignment,
                  buffer& made) override {
    VmaAllocationCreateInfo wanted{};
    wanted.flags = memory.maps ? VmaAllocationCreateFlags{VMA_ALLOCATION_CREATE_MAPPED_BIT} : 0;
    wanted.requiredFlags = memory.required;
    wanted.preferredFlags = memory.preferred;
    VmaAllocation place = nullptr;
    VmaAllocationInfo found{};
    const VkResult result =
        vmaCreateBufferWithAlignment(handle, &description, &wanted, alignment, &made.handle, &place, &found);
    if (result != VK_SUCCESS) return result;
    made.place = place;
    vmaGetAllocationMemoryProperties(handle, place, &made.traits);
    if ((made.traits & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0) made.mapped = static_cast<char*>(found.pMappedData);
    return result;
  }

  void destroy(const buffer& made) override {
    vmaDestroyBuffer(handle, made.handle, static_cast<VmaAllocation>(made.place));
  }

  VmaAllocator handle = nullptr;
};
}  // namespace
}  // namespace vma

inline std::unique_ptr<allocator> allocator_for(const functions& vk, VkInstance instance, VkPhysicalDevice physical,
                                                VkDevice device) {
  vma::VmaVulkanFunctions finders{};
  finders.vkGetInstanceProcAddr = vk.vkGetInstanceProcAddr;
  finders.vkGetDeviceProcAddr = vk.vkGetDeviceProcAddr;
  vma::VmaAllocatorCreateInfo description{};
  description.flags = vma::VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  description.physicalDevice = physical;
  description.device = device;
  // A quarter of its default: it keeps an empty block of each type, which weft's pool can neither count nor trim.
  description.preferredLargeHeapBlockSize = 64 << 20;
  description.pVulkanFunctions = &finders;
  description.instance = instance;
  description.vulkanApiVersion = least_version;
  auto made = std::make_unique<vma::own_allocator>();
  if (const VkResult result = vma::vmaCreateAllocator(&description, &made->handle); result != VK_SUCCESS)
    fail(describe(result, "vmaCreateAllocator"));
  return made;
}
}  // namespace weft::detail::vulkan
