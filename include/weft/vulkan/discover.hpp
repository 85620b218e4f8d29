#pragma once

#include <weft/vulkan/driver.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::vulkan {
/// Whether `folder`, which is Linux's /dev, has a node through which a GPU is driven.
inline bool has_gpu_node(const std::filesystem::path& folder) {
  std::error_code absent;
  for (const char* const node : {"nvidiactl", "dxg", "kgsl-3d0", "mali0", "nvmap"})
    if (exists(folder / node, absent)) return true;
  for (std::filesystem::directory_iterator at(folder / "dri", absent), end; at != end; at.increment(absent))
    if (at->path().filename().string().starts_with("renderD")) return true;
  return false;
}

/// An instance loads every driver, lavapipe's LLVM among them, so none is made where there is plainly no GPU.
WEFT_SHARED inline bool may_have_gpu() {
#ifdef __linux__
  static const bool answer = has_gpu_node("/dev");
  return answer;
#else
  return true;
#endif
}

/// Throws if there is no loader or no driver. It lists drivers that do not fully conform, such as MoltenVK, too.
inline VkInstance create_instance(const functions& vk) {
  std::uint32_t version = VK_API_VERSION_1_0;
  if (vk.vkEnumerateInstanceVersion != nullptr) vk.vkEnumerateInstanceVersion(&version);
  if (version < least_version)
    fail("the Vulkan loader has version ", version_text(version), ", not ", version_text(least_version));
  const auto extensions = listed_by<VkExtensionProperties>([&](std::uint32_t* count, VkExtensionProperties* all) {
    vk.vkEnumerateInstanceExtensionProperties(nullptr, count, all);
  });

  const VkApplicationInfo program{VK_STRUCTURE_TYPE_APPLICATION_INFO, nullptr, nullptr, 0, "weft", 0, least_version};
  auto description = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  description.pApplicationInfo = &program;
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  if (lists(extensions, portability)) {
    description.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    description.enabledExtensionCount = 1;
    description.ppEnabledExtensionNames = &portability;
  }
  VkInstance made = VK_NULL_HANDLE;
  if (const VkResult result = vk.vkCreateInstance(&description, nullptr, &made); result != VK_SUCCESS)
    fail("no Vulkan driver starts: ", describe(result, "vkCreateInstance"));
  return made;
}

/// It becomes a part of another error, which has its own prefix.
inline std::string reason_in(const error& failure) { return failure.what() + std::string_view("weft: ").size(); }

/// The usable devices: discrete GPUs, then the other GPUs, then the rest. The reason names each that is left out.
inline discovery devices_of(const functions& vk, VkInstance instance) {
  const auto rank = [](const auto& each) {
    return std::pair(each->facts().kind != device_kind::gpu, each->facts().shares_host_memory);
  };
  discovery found;
  for (VkPhysicalDevice each : listed_by<VkPhysicalDevice>([&](std::uint32_t* count, VkPhysicalDevice* all) {
         if (vk.vkEnumeratePhysicalDevices(instance, count, all) < VK_SUCCESS) *count = 0;
       })) {
    try {
      auto made = std::make_unique<driver>(hardware(vk, instance, each));
      const auto place = std::ranges::upper_bound(found.drivers, rank(made), {}, rank);
      found.drivers.insert(place, std::move(made));
    } catch (const error& failure) {
      found.reason += concat(found.reason.empty() ? "" : "; ", reason_in(failure));
    }
  }
  if (found.drivers.empty() && found.reason.empty()) found.reason = "no Vulkan driver has a device";
  return found;
}

/// No device is started. The instance lasts as long as the program.
inline discovery discover() {
  // Asked first so that a later fork is noticed: a driver may start threads as soon as its devices are listed.
  if (lifetime::has_ended()) return {{}, "the program is exiting, or is a forked child of one that used Vulkan"};
  try {
    VkInstance instance = create_instance(instance_functions(VK_NULL_HANDLE));
    lifetime::renew();
    return devices_of(instance_functions(instance), instance);
  } catch (const error& failure) {
    return {{}, reason_in(failure)};
  }
}
}  // namespace weft::detail::vulkan
