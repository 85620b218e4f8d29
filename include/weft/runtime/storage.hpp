// A buffer's bytes: a copy on the host, one on each device that has used them, and which of those are current.
#pragma once

#include <weft/core/array.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/host_pool.hpp>
#include <weft/runtime/transfer.hpp>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>

namespace weft::detail {
/// What the user of some memory needs to find in it.
enum class contents : std::uint8_t { current, any };

struct access_log;

class storage {
 public:
  /// A transient has no memory: its graph puts other storage in its place. Queued work takes a copy of a parameter.
  enum class role : std::uint8_t { buffer, transient, parameter };

  /// All zeros, unless `any` contents will do. The system commits large blocks only when they are touched, so data that
  /// stays on a device costs the host little.
  WEFT_OUTLINE storage(std::size_t count, std::size_t element_size, contents wanted = contents::current)
      : bytes_(count * element_size),
        matters_(wanted == contents::current),
        variety_(matters_ ? variety::lasting : variety::usual),
        block_(take_host_block(count, element_size, matters_)),
        address_(block_->host_address) {}

  /// Borrows a host range that is only read, so that a device is sent it once for any number of passes.
  explicit storage(const array_ref& range)
      : bytes_(range.bytes()), address_(const_cast<void*>(range.data)), blank_(false) {}

  /// What `memory` holds. If the host can reach that, there is no other copy on the host.
  storage(driver& device, memory_pool::lease memory, std::size_t bytes)
      : bytes_(bytes),
        block_(memory->host_address != nullptr ? memory_pool::lease() : take_host_block(bytes, 1, false)),
        address_((block_ ? block_ : memory)->host_address),
        mirrors_(new mirror{&device, std::move(memory), true, nullptr}) {
    changed_on(&device);
  }

  /// A transient, at an address that no array has.
  storage(std::size_t bytes, void* address)
      : serves_as(role::transient), bytes_(bytes), address_(address), host_is_current_(false) {}

  role serves_as = role::buffer;

  /// The queued work that uses it, under the scheduler's lock.
  access_log* log = nullptr;
  share log_owner;

  /// Where the host's copy is, current or not. It never moves.
  [[nodiscard]] void* address() const { return address_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Makes the host's copy current.
  void to_host() {
    if (!host_is_current_.load(std::memory_order_acquire)) download();
  }

  /// Contents that are wanted are there on return, for either lane. New memory is ready only on the main lane.
  allocation& on(driver& device, contents wanted) {
    const auto lock = locked();
    mirror* copy = mirror_on(&device);
    if (copy == nullptr) {
      mirrors_ =
          std::make_unique<mirror>(mirror{&device, device.memory.take(bytes_, variety_), false, std::move(mirrors_)});
      copy = mirrors_.get();
    }
    if (wanted == contents::current && !copy->current && matters_) {
      download_locked();
      if (blank_) device.clear(*copy->memory, bytes_), device.wait(lane::main);
      else if (!is_hosts(*copy)) upload(device, *copy->memory, 0, address(), bytes_);
      copy->current = true;
    }
    return *copy->memory;
  }

  /// Records that only the copy on `device` is current; with none, the host's.
  WEFT_OUTLINE void changed_on(driver* device) {
    const auto lock = locked();
    blank_ = false;
    matters_ = true;
    home_ = device;
    host_is_current_ = device == nullptr || is_hosts(*mirror_on(device));
    for (mirror* copy = mirrors_.get(); copy != nullptr; copy = copy->next.get())
      copy->current = copy->device == device;
  }

  /// Where it was last written; null for the host.
  [[nodiscard]] driver* home() {
    const std::lock_guard lock(mutex_);
    return home_;
  }

  /// Whether `device`, or with none the host, could use it with no copy.
  [[nodiscard]] bool is_current_on(const driver* device) {
    if (device == nullptr && host_is_current_.load(std::memory_order_acquire)) return true;
    const std::lock_guard lock(mutex_);
    if (blank_ || device == nullptr) return blank_ || host_is_current_;
    const mirror* const copy = mirror_on(device);
    return copy != nullptr && (copy->current || (host_is_current_ && is_hosts(*copy)));
  }

  /// Whether `device` has memory for it already.
  [[nodiscard]] bool has_room_on(const driver& device) {
    const std::lock_guard lock(mutex_);
    return mirror_on(&device) != nullptr;
  }

  /// Lets the contents go, so that no device fetches them.
  void discard() {
    const auto lock = locked();
    matters_ = false;
    host_is_current_ = true;
  }

  /// Takes the bytes of `other`, which has as many, wherever they are.
  void copy_from(storage& other) {
    if (&other == this || bytes_ == 0) return;
    driver* const device = other.is_current_on(nullptr) ? nullptr : other.home();
    if (device == nullptr) {
      std::memcpy(address(), other.address(), bytes_);
    } else {
      device->start_copy({&on(*device, contents::any)}, {&other.on(*device, contents::current)}, bytes_, lane::main);
      device->wait(lane::main);
    }
    changed_on(device);
  }

 private:
  struct mirror {
    driver* device;
    memory_pool::lease memory;
    bool current;
    std::unique_ptr<mirror> next;
  };

  std::unique_lock<std::mutex> locked() {
    if (serves_as == role::transient) fail("a transient can be used only by the jobs of its graph");
    return std::unique_lock(mutex_);
  }

  [[nodiscard]] bool is_hosts(const mirror& copy) const { return copy.memory->host_address == address_; }

  mirror* mirror_on(const driver* device) const {
    mirror* copy = mirrors_.get();
    while (copy != nullptr && copy->device != device) copy = copy->next.get();
    return copy;
  }

  WEFT_OUTLINE void download() {
    const auto lock = locked();
    download_locked();
  }

  void download_locked() {
    if (host_is_current_) return;
    detail::download(*home_, address(), *mirror_on(home_)->memory, 0, bytes_);
    host_is_current_ = true;
  }

  std::size_t bytes_;
  bool matters_ = true;  ///< whether the contents do
  variety variety_ = variety::usual;
  memory_pool::lease block_;
  void* address_;
  std::mutex mutex_;
  std::atomic<bool> host_is_current_ = true;
  bool blank_ = true;  ///< never written, so a device can clear its copy instead of fetching one
  driver* home_ = nullptr;
  std::unique_ptr<mirror> mirrors_;
};

/// All of new storage, which is made from `arguments`.
template <class... Arguments>
array_ref array_over_storage(unsigned element_size, Arguments&&... arguments) {
  share owner;
  auto& made = owner.emplace<storage>(std::forward<Arguments>(arguments)...);
  return {made.address(), made.bytes() / element_size, element_size, false, &made, std::move(owner)};
}

/// A new array of zeros, or of anything.
WEFT_OUTLINE inline array_ref allocate_array(std::size_t count, unsigned element_size,
                                             contents wanted = contents::current) {
  return array_over_storage(element_size, count, element_size, wanted);
}

/// Where a buffer's array starts in its storage, in bytes.
inline std::size_t offset_of(const array_ref& array) {
  return reinterpret_cast<std::uintptr_t>(array.data) - reinterpret_cast<std::uintptr_t>(array.backing->address());
}

/// Whether storing `rows` rows at the start of an array leaves nothing of what it, or the rest of its buffer, held.
inline bool is_replaced_by(const array_ref& array, std::uint64_t rows) {
  return rows >= array.size && (array.backing == nullptr || array.backing->bytes() == array.bytes());
}

/// An array on the host, of which the first `rows` elements are about to be replaced.
inline void* writable(const array_ref& array, std::uint64_t rows) {
  if (array.backing != nullptr && !is_replaced_by(array, rows)) array.backing->to_host();
  if (array.backing != nullptr) array.backing->changed_on(nullptr);
  return const_cast<void*>(array.data);
}

/// `count` elements from `first`, which it has.
inline array_ref elements_of(array_ref array, std::size_t first, std::size_t count) {
  if (count == 0) return borrowed_array(nullptr, 0, array.element_size);
  array.data = static_cast<const char*>(array.data) + first * array.element_size;
  array.size = count;
  return array;
}
}  // namespace weft::detail
