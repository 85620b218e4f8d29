// What the back ends share in lending their handles to a program, and in borrowing its own.
#pragma once

#include <weft/runtime/executor.hpp>
#include <weft/runtime/host_visible.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::detail {
/// A buffer or a slice.
template <class Elements>
concept buffer_like =
    std::same_as<std::remove_cvref_t<Elements>, buffer<typename std::remove_cvref_t<Elements>::value_type>> ||
    std::convertible_to<Elements, buffer_slice<const typename std::remove_cvref_t<Elements>::value_type>>;

template <class Elements>
concept changeable_buffer = buffer_like<Elements> && requires(Elements& elements) { elements.write(); };

template <buffer_like Elements>
using value_in = typename std::remove_cvref_t<Elements>::value_type;

/// What borrowing memory of `T` gives.
template <class T>
using borrowed_buffer = std::conditional_t<std::is_const_v<T>, buffer_slice<T>, buffer<std::remove_const_t<T>>>;

/// Throws unless `target` is one device of that back end.
template <class Driver>
Driver& native_driver(device target, dialect language) {
  driver& own = driver_of(target, concat("a handle of ", name_of_language(language), "'s"), name_of_language(language));
  if (own.facts().language != language)
    fail(target.name(), " has no handles of ", name_of_language(language), "'s: it is ", own.facts().description);
  return static_cast<Driver&>(own);
}

/// The device's copy of the storage of `array`, which is not empty, made current once no queued work is in the way.
inline const allocation& lent(const array_ref& array, driver& device, bool writes) {
  await_pending(array, writes);
  const allocation& memory = array.backing->on(device, contents::current);
  if (writes) array.backing->changed_on(&device);
  return memory;
}

/// `memory` is null if there are no `bytes`.
template <class T>
borrowed_buffer<T> buffer_over(driver& device, memory_pool::lease memory, std::size_t bytes) {
  if (!memory) return {};
  array_ref array = array_over_storage(sizeof(T), device, std::move(memory), bytes);
  if constexpr (std::is_const_v<T>) return buffer_access::slice_over<T>(std::move(array));
  else return buffer_access::adopt<T>(std::move(array));
}

inline void require_alignment(const void* address) {
  if (const auto past = reinterpret_cast<std::uintptr_t>(address) % patterns::widest_access; past != 0)
    fail("borrowed memory must start at a multiple of ", patterns::widest_access, " bytes, and this is ", past,
         " past one; borrow from an earlier address and take a slice");
}

/// The device that works on each stream or queue.
class WEFT_SHARED lane_owners {
 public:
  /// A handle, and what else it takes to tell it from others.
  using key = std::pair<const void*, int>;

  static void note(key handle, device owner) {
    lane_owners& self = instance();
    const std::lock_guard lock(self.mutex_);
    self.owners_.emplace(handle, owner);
  }

  /// For a queue that is to be destroyed, whose handle another may then get.
  static void forget(device owner) {
    lane_owners& self = instance();
    const std::lock_guard lock(self.mutex_);
    std::erase_if(self.owners_, [&](const auto& each) { return each.second == owner; });
  }

  /// If there is none yet, `make` gives the driver for one. Like any other, that device is never destroyed.
  static device of(key handle, std::string_view backend, const auto& make) {
    lane_owners& self = instance();
    const std::lock_guard lock(self.mutex_);
    if (const auto known = self.owners_.find(handle); known != self.owners_.end()) return known->second;
    std::unique_ptr<driver> made = make();
    const patterns::machine target = machine_of(made->facts());
    auto* const runner = new executor(concat(backend, ":borrowed", self.borrowed_++), std::move(made), target);
    return self.owners_.emplace(handle, device_access::handle_to(runner)).first->second;
  }

 private:
  static lane_owners& instance() {
    static auto* const only = new lane_owners;
    return *only;
  }

  std::mutex mutex_;
  std::map<key, device> owners_;
  unsigned borrowed_ = 0;
};
}  // namespace weft::detail
