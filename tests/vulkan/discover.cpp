// Which devices Vulkan finds, and what it asks of them.
#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "../runtime/driver_contract.hpp"
#include "devices.hpp"

namespace {
using namespace driver_contract;
using namespace vulkan_tests;
using weft::detail::discovery;

/// The devices that are found through functions that `alter` has replaced.
discovery found_with(const auto& alter) {
  vulkan::functions vk = real();
  alter(vk);
  return vulkan::devices_of(vk, first_hardware().instance);
}

void without(VkPhysicalDeviceFeatures2* features, VkStructureType structure, std::size_t offset) {
  for (auto* at = reinterpret_cast<VkBaseOutStructure*>(features); at != nullptr; at = at->pNext)
    if (at->sType == structure) std::memset(reinterpret_cast<char*>(at) + offset, 0, sizeof(VkBool32));
}
}  // namespace

TEST_CASE("a Vulkan device that lacks what weft needs is left out, with the reason" * vulkan_only()) {
  const discovery lacking = found_with([](vulkan::functions& vk) {
    vk.vkGetPhysicalDeviceFeatures2 = [](VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
      real().vkGetPhysicalDeviceFeatures2(device, features);
      features->features.shaderInt64 = VK_FALSE;
      without(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
              offsetof(VkPhysicalDeviceVulkan12Features, shaderInt8));
    };
  });
  CHECK(lacking.drivers.empty());
  CHECK(says(lacking.reason, first_hardware().name() + " lacks shaderInt8, shaderInt64"));

  const discovery old = found_with([](vulkan::functions& vk) {
    vk.vkGetPhysicalDeviceProperties = [](VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
      real().vkGetPhysicalDeviceProperties(device, properties);
      properties->apiVersion = VK_API_VERSION_1_1;
    };
  });
  CHECK(old.drivers.empty());
  CHECK(says(old.reason, "has Vulkan 1.1, not 1.2"));

  const discovery plain = found_with([](vulkan::functions& vk) {
    vk.vkGetPhysicalDeviceFeatures2 = [](VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
      real().vkGetPhysicalDeviceFeatures2(device, features);
      features->features.shaderFloat64 = VK_FALSE;
      without(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
              offsetof(VkPhysicalDeviceVulkan12Features, shaderSharedInt64Atomics));
    };
  });
  const weft::device_capabilities& can = plain.drivers.at(0)->facts().capabilities;
  CHECK((!can.double_precision && !can.wide_atomics && !can.persistent_rings));
}

TEST_CASE("Vulkan asks for portable drivers, enables their subset, and takes two queues that only compute" *
          vulkan_only()) {
  static std::vector<std::string> asked;
  static VkDeviceQueueCreateInfo queues{};
  static constexpr auto offer = [](const char* name, std::uint32_t* count, VkExtensionProperties* all) {
    *count = 1;
    if (all != nullptr) std::strcpy(all->extensionName, name);
    return VK_SUCCESS;
  };
  const discovery portable = found_with([](vulkan::functions& vk) {
    vk.vkEnumerateInstanceExtensionProperties = [](const char*, auto... list) {
      return offer("VK_KHR_portability_enumeration", list...);
    };
    vk.vkCreateInstance = [](const VkInstanceCreateInfo* wanted, auto...) {
      CHECK(wanted->flags == VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR);
      asked.assign(wanted->ppEnabledExtensionNames, wanted->ppEnabledExtensionNames + wanted->enabledExtensionCount);
      return VK_ERROR_INCOMPATIBLE_DRIVER;
    };
    CHECK_REFUSED(vulkan::create_instance(vk), "no Vulkan driver starts");
    CHECK(asked == std::vector<std::string>{"VK_KHR_portability_enumeration"});

    vk.vkEnumerateDeviceExtensionProperties = [](VkPhysicalDevice, const char*, auto... list) {
      return offer("VK_KHR_portability_subset", list...);
    };
    vk.vkGetPhysicalDeviceQueueFamilyProperties = [](VkPhysicalDevice, std::uint32_t* count,
                                                     VkQueueFamilyProperties* all) {
      const VkQueueFamilyProperties families[] = {{VK_QUEUE_TRANSFER_BIT, 8, 64, {}},
                                                  {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 16, 64, {}},
                                                  {VK_QUEUE_COMPUTE_BIT, 4, 64, {}},
                                                  {VK_QUEUE_COMPUTE_BIT, 4, 0, {}}};
      *count = std::size(families);
      if (all != nullptr) std::ranges::copy(families, all);
    };
    vk.vkCreateDevice = [](VkPhysicalDevice, const VkDeviceCreateInfo* wanted, auto...) {
      asked.assign(wanted->ppEnabledExtensionNames, wanted->ppEnabledExtensionNames + wanted->enabledExtensionCount);
      queues = *wanted->pQueueCreateInfos;
      return VK_ERROR_INITIALIZATION_FAILED;
    };
  });
  CHECK_REFUSED(portable.drivers.at(0)->wait(lane::main), "vkCreateDevice", "could not start");
  CHECK(asked == std::vector<std::string>{"VK_KHR_portability_subset"});
  CHECK(std::pair(queues.queueFamilyIndex, queues.queueCount) == std::pair(2U, 2U));
}

TEST_CASE("Vulkan looks for a GPU only where there is a node for one" * vulkan_only()) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / weft::detail::concat("weft-nodes-", getpid());
  CHECK(!vulkan::has_gpu_node(folder));
  fs::create_directories(folder / "dri");
  std::ofstream(folder / "dri" / "card0").flush();  // a display alone
  CHECK(!vulkan::has_gpu_node(folder));
  for (const char* const node : {"dri/renderD128", "nvidiactl"}) {
    std::ofstream(folder / node).flush();
    CHECK(vulkan::has_gpu_node(folder));
    fs::remove(folder / node);
  }
  fs::remove_all(folder);
}
