// A buffer's bytes: a copy on the host, one on each device that has used them, and which of those are current.
#pragma once

#include <weft/core/array.hpp>
#include <weft/core/error.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/host_block.hpp>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>

namespace weft::detail {
/// What the user of some memory needs to find in it.
enum class contents : std::uint8_t { current, any };

class storage {
 public:
  /// All zeros, unless `any` contents will do. The system commits large blocks only when they are touched, so data that
  /// stays on a device costs the host little.
  WEFT_OUTLINE storage(std::size_t count, std::size_t element_size, contents wanted = contents::current)
      : bytes_(count * element_size),
        matters_(wanted == contents::current),
        block_(count, element_size, matters_),
        address_(block_.address()) {}

  /// Borrows a host range that is only read, so that a device is sent it once for any number of passes.
  explicit storage(const array_ref& range)
      : bytes_(range.bytes()), address_(const_cast<void*>(range.data)), blank_(false) {}

  /// Where the host's copy is, current or not. It never moves.
  [[nodiscard]] void* address() const { return address_; }

  /// Makes the host's copy current.
  void to_host() {
    if (!host_is_current_.load(std::memory_order_acquire)) download();
  }

  allocation& on(driver& device, contents wanted) {
    const std::lock_guard lock(mutex_);
    mirror* copy = mirrors_.get();
    while (copy != nullptr && copy->device != &device) copy = copy->next.get();
    if (copy == nullptr) {
      auto memory = device.allocate(bytes_);
      mirrors_ = std::make_unique<mirror>(mirror{&device, std::move(memory), false, std::move(mirrors_)});
      copy = mirrors_.get();
    }
    if (wanted == contents::current && !copy->current && matters_) {
      download_locked();
      if (blank_) device.clear(*copy->memory, bytes_);
      else device.upload(*copy->memory, address(), bytes_);
      copy->current = true;
    }
    return *copy->memory;
  }

  /// Records that only the copy on `device` is current; with none, the host's.
  WEFT_OUTLINE void changed_on(const driver* device) {
    const std::lock_guard lock(mutex_);
    blank_ = false;
    matters_ = true;
    host_is_current_ = device == nullptr;
    for (mirror* copy = mirrors_.get(); copy != nullptr; copy = copy->next.get())
      copy->current = copy->device == device;
  }

  /// Takes the bytes of `other`, which has as many, wherever they are.
  void copy_from(storage& other) {
    if (&other == this || bytes_ == 0) return;
    driver* device = nullptr;
    {
      const std::lock_guard lock(other.mutex_);
      if (!other.host_is_current_) device = other.newest().device;
    }
    if (device == nullptr) std::memcpy(address(), other.address(), bytes_);
    else device->copy(on(*device, contents::any), other.on(*device, contents::current), bytes_);
    changed_on(device);
  }

 private:
  struct mirror {
    driver* device;
    std::unique_ptr<allocation> memory;
    bool current;
    std::unique_ptr<mirror> next;
  };

  /// Only while the host's copy is stale.
  mirror& newest() {
    mirror* copy = mirrors_.get();
    while (!copy->current) copy = copy->next.get();
    return *copy;
  }

  WEFT_OUTLINE void download() {
    const std::lock_guard lock(mutex_);
    download_locked();
  }

  void download_locked() {
    if (host_is_current_) return;
    newest().device->download(address(), *newest().memory, 0, bytes_);
    host_is_current_ = true;
  }

  std::size_t bytes_;
  bool matters_ = true;  ///< whether the contents do
  host_block block_;
  void* address_;
  std::mutex mutex_;
  std::atomic<bool> host_is_current_ = true;
  bool blank_ = true;  ///< never written, so a device can clear its copy instead of fetching one
  std::unique_ptr<mirror> mirrors_;
};

/// A new array of zeros, or of anything.
WEFT_OUTLINE inline array_ref allocate_array(std::size_t count, unsigned element_size,
                                             contents wanted = contents::current) {
  share owner;
  auto& made = owner.emplace<storage>(count, element_size, wanted);
  return {made.address(), count, element_size, false, &made, std::move(owner)};
}
}  // namespace weft::detail
