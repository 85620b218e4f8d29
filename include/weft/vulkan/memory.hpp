// A Vulkan device's memory of each kind.
#pragma once

#include <weft/vulkan/context.hpp>
#include <weft/vulkan/hazards.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace weft::detail::vulkan {
/// Some bytes of a buffer. Each batch of commands that uses them shares the `owner`.
struct region {
  std::shared_ptr<const void> owner;  ///< null if they are borrowed
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceAddress address = 0;
  std::size_t bytes = 0;
  char* mapped = nullptr;
  bool is_cached = false;  ///< or else the host reads `mapped` many times as slowly as it writes

  [[nodiscard]] region part(std::size_t first, std::size_t size) const {
    return {owner,    buffer, offset + first, address + first, size, mapped != nullptr ? mapped + first : nullptr,
            is_cached};
  }
  [[nodiscard]] access read() const { return {address, bytes, false}; }
  [[nodiscard]] access written() const { return {address, bytes, true}; }
};

struct block final : allocation {
  block(region given, bool is_hosts) : place(std::move(given)) { host_address = is_hosts ? place.mapped : nullptr; }

  region place;
};

inline const region& region_of(const allocation& held) { return static_cast<const block&>(held).place; }

inline VkDeviceAddress address_of(const context& home, VkBuffer buffer) {
  const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
  return home.vk.vkGetBufferDeviceAddress(home.device(), &which);
}

/// Any thread may call any function, once the context is entered.
class WEFT_SHARED heap {
 public:
  explicit heap(context& home) : home_(home) {}

  /// Empty if there is no room.
  std::optional<region> find_room(std::size_t bytes, memory_kind kind) {
    if (bytes > home_.facts.largest_allocation) return std::nullopt;
    auto description = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    // A mapping need only be aligned to 64 bytes.
    description.size = bytes + (wish_for(kind).maps ? block_alignment : 0);
    description.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    allocator::buffer made;
    const VkResult result = home_.memory().create(description, wish_for(kind), block_alignment, made);
    if (lacks_memory(result)) return std::nullopt;
    home_.check(result, "vmaCreateBuffer");

    const region whole{home_.own(made, [this](const allocator::buffer& each) { destroy(each); }),
                       made.handle,
                       0,
                       address_of(home_, made.handle),
                       description.size,
                       made.mapped,
                       (made.traits & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) != 0};
    return whole.part(-reinterpret_cast<std::uintptr_t>(made.mapped) % block_alignment, bytes);
  }

  /// Lets `around` find it for as long as it lasts.
  void note(const region& mapped) {
    const std::scoped_lock lock(mutex_);
    entry& added = known_[mapped.mapped - mapped.offset] = {mapped, mapped.owner};
    added.place.owner = nullptr;
  }

  /// The `bytes` at `host`, if they are in a region that was noted, so that the device can reach them.
  std::optional<region> around(const void* host, std::size_t bytes) {
    const auto* const first = static_cast<const char*>(host);
    std::unique_lock lock(mutex_);
    auto found = known_.upper_bound(first);
    if (found == known_.begin()) return std::nullopt;
    const entry nearest = (--found)->second;
    lock.unlock();
    const auto lead = reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(nearest.place.mapped);
    if (lead > nearest.place.bytes || bytes > nearest.place.bytes - lead) return std::nullopt;
    region part = nearest.place.part(lead, bytes);
    part.owner = nearest.owner.lock();
    return part.owner ? std::optional(part) : std::nullopt;
  }

 private:
  struct entry {
    region place;
    std::weak_ptr<const void> owner;
  };

  [[nodiscard]] allocator::wish wish_for(memory_kind kind) const {
    constexpr VkMemoryPropertyFlags shared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (kind != memory_kind::device) return {shared, VK_MEMORY_PROPERTY_HOST_CACHED_BIT, true};
    // A discrete GPU must not spill over the bus unannounced. An integrated one may call little of its memory local.
    return home_.facts.shares_host_memory ? allocator::wish{0, local | shared, true} : allocator::wish{local, 0, false};
  }

  void destroy(const allocator::buffer& made) {
    {
      const std::scoped_lock lock(mutex_);
      known_.erase(made.mapped);
    }
    home_.memory().destroy(made);
  }

  context& home_;
  std::mutex mutex_;
  std::map<const char*, entry> known_;  ///< by the start of its buffer's mapping
};
}  // namespace weft::detail::vulkan
