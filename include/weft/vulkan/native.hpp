// Vulkan's own buffers and queues, lent and borrowed.
#pragma once

#include <weft/runtime/borrowing.hpp>
#include <weft/vulkan/discover.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <type_traits>

namespace weft::vulkan {
/// `size` elements of a Vulkan buffer, from `offset` bytes into it. weft gives their `address`, and does not read it.
template <class T>
struct memory {
  VkBuffer handle = VK_NULL_HANDLE;
  std::size_t size = 0;
  VkDeviceSize offset = 0;
  VkDeviceAddress address = 0;
};

/// A queue that computes, and all that it belongs to.
struct queue {
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  std::uint32_t family = 0;
  VkQueue handle = VK_NULL_HANDLE;
};
}  // namespace weft::vulkan

namespace weft::detail::vulkan {
inline driver& driver_of(device target) { return native_driver<driver>(target, dialect::vulkan); }

template <class T>
weft::vulkan::memory<T> memory_of(device target, const array_ref& array) {
  driver& own = vulkan::driver_of(target);
  if (array.size == 0) return {};
  const region place = region_of(lent(array, own, !std::is_const_v<T>)).part(offset_of(array), array.bytes());
  own.hand_over();
  return {place.buffer, array.size, place.offset, place.address};
}

inline memory_pool::lease borrowed_block(driver& own, VkBuffer buffer, VkDeviceSize offset, std::size_t bytes) {
  if (bytes == 0) return {};
  if (buffer == VK_NULL_HANDLE) fail("a null VkBuffer cannot be borrowed");
  context& home = own.own_context();
  own.hand_over();
  // Vulkan does not tell a buffer's size, only this, which may be rounded up.
  VkMemoryRequirements needs{};
  home.vk.vkGetBufferMemoryRequirements(home.device(), buffer, &needs);
  if (offset > needs.size || bytes > needs.size - offset)
    fail(bytes, " bytes from ", offset, " cannot be borrowed from a VkBuffer of at most ", needs.size);
  const VkDeviceAddress address = address_of(home, buffer) + offset;
  if (const auto past = address % patterns::widest_access; past != 0)
    fail("borrowed memory must start at a multiple of ", patterns::widest_access, " bytes, and this is ", past,
         " past one; borrow from an earlier offset and take a slice");
  return memory_pool::unpooled(std::make_unique<block>(region{nullptr, buffer, offset, address, bytes}, false));
}

inline std::unique_ptr<driver> driver_on(const weft::vulkan::queue& given, const VkDeviceCreateInfo& made_with) {
  if (lifetime::has_ended()) fail("a queue cannot be borrowed in a forked child, or once exit has begun");
  if (given.instance == VK_NULL_HANDLE || given.physical_device == VK_NULL_HANDLE || given.device == VK_NULL_HANDLE ||
      given.handle == VK_NULL_HANDLE)
    fail("a queue with a null handle cannot be borrowed");
  const functions vk = instance_functions(given.instance);
  if (vk.vkGetPhysicalDeviceFeatures2 == nullptr) fail("the instance of a borrowed queue must ask for Vulkan 1.2");
  hardware physical(vk, given.instance, given.physical_device);
  if (!physical.computes(given.family))
    fail("a queue of family ", given.family, " does not compute, and cannot be borrowed");
  physical.family = given.family;

  auto all = blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  if (made_with.pEnabledFeatures != nullptr) all.features = *made_with.pEnabledFeatures;
  physical.features = {};
  physical.features.add_from(&all);
  physical.features.add_from(made_with.pNext);
  if (const std::string lack = physical.features.missing(); !lack.empty())
    fail("a queue cannot be borrowed from a VkDevice that was made without ", lack);
  return std::make_unique<driver>(std::move(physical), given.device, given.handle);
}
}  // namespace weft::detail::vulkan

namespace weft::vulkan {
/// The queue that the device's work goes to; hold `lock_queue` to use it. Throws unless it is one Vulkan device, as
/// all of these do.
[[nodiscard]] inline queue queue_of(device target) {
  detail::vulkan::driver& own = detail::vulkan::driver_of(target);
  own.hand_over();
  const detail::vulkan::context& home = own.own_context();
  VkQueue handle = home.queue(detail::lane::main);
  detail::lane_owners::note({handle, 0}, target);
  return {home.physical.instance, home.physical.handle, home.device(), home.physical.family, handle};
}

/// Submits the work that the device has been given, and keeps weft off its queue until the lock is given up. Give the
/// device no work, and touch none of its buffers, while you hold it.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_queue(device target) {
  detail::vulkan::driver& own = detail::vulkan::driver_of(target);
  own.hand_over();
  return std::unique_lock(own.own_context().mutex_of(detail::lane::main));
}

/// A device whose work goes to the program's own queue, in order with the program's. It uses the features that the
/// queue's VkDevice was `made_with`, and throws if those lack one that it needs. Call `give_back` before you destroy
/// that.
[[nodiscard]] inline device device_on(const queue& given, const VkDeviceCreateInfo& made_with) {
  return detail::lane_owners::of({given.handle, 0}, "vulkan",
                                 [&] { return detail::vulkan::driver_on(given, made_with); });
}

/// Waits for a device from `device_on`, and destroys all that weft has made on it. No thread may be using it, and any
/// later use throws: first read the buffers that it last wrote, and destroy its host-visible ones.
inline void give_back(device target) {
  detail::vulkan::driver& own = detail::vulkan::driver_of(target);
  if (!own.is_borrowed()) detail::fail(target.name(), " is weft's own, and cannot be given back");
  own.give_back();
  own.memory.trim();
  own.pinned.trim();
  detail::lane_owners::forget(target);
}

/// The device's copy of a buffer or a slice, up to date for commands on `queue_of(target)`.
template <detail::buffer_like Elements>
[[nodiscard]] memory<const detail::value_in<Elements>> read(device target, const Elements& elements) {
  return detail::vulkan::memory_of<const detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// As `read`, and the buffer takes what those commands leave there. Ask again after each other use of the buffer.
template <detail::changeable_buffer Elements>
[[nodiscard]] memory<detail::value_in<Elements>> write(device target, Elements&& elements) {
  return detail::vulkan::memory_of<detail::value_in<Elements>>(target, detail::buffer_access::array_of(elements));
}

/// A buffer over the program's own, which must outlive it, and have a device address and both transfer usages; for
/// const elements, a read-only slice. Throws if that is too short, or if they are not aligned to 16 bytes.
template <class T>
  requires detail::storable<std::remove_const_t<T>>
[[nodiscard]] detail::borrowed_buffer<T> borrow(device target, memory<T> elements) {
  detail::vulkan::driver& own = detail::vulkan::driver_of(target);
  const std::size_t bytes = detail::bytes_for(elements.size, sizeof(T));
  return detail::buffer_over<T>(own, detail::vulkan::borrowed_block(own, elements.handle, elements.offset, bytes),
                                bytes);
}
}  // namespace weft::vulkan
