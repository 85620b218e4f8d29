// A ring's arrays, from its launch or resumption until it pauses or stops.
#pragma once

#include <weft/runtime/launching.hpp>
#include <weft/runtime/parameters.hpp>

#include <cstring>
#include <mutex>
#include <vector>

namespace weft::detail::rings {
/// Nothing else may write a ring's buffers, or read those that it writes. Waiting would be for ever, so that is an
/// error.
class WEFT_SHARED lent_buffers {
 public:
  static void add(const launch& work) {
    const std::lock_guard lock(mutex);
    for (std::size_t i = 0; i < work.arrays.size(); ++i) check_locked(work.arrays[i], work.what->uses[i].written);
    all().push_back(&work);
    lent_buffer_checker = check;
  }

  static void remove(const launch& work) {
    const std::lock_guard lock(mutex);
    std::erase(all(), &work);
    if (all().empty()) lent_buffer_checker = nullptr;
  }

 private:
  static std::vector<const launch*>& all() {
    static auto* const list = [] {
      around_fork([] { mutex.lock(); }, [] { mutex.unlock(); });
      return new std::vector<const launch*>;
    }();
    return *list;
  }

  static void check(std::span<const array_ref> arrays, bool writes) {
    if (std::none_of(arrays.begin(), arrays.end(), [](const array_ref& each) { return each.backing != nullptr; }))
      return;
    const std::lock_guard lock(mutex);
    for (const array_ref& each : arrays) check_locked(each, writes);
  }

  static void check_locked(const array_ref& array, bool writes) {
    for (const launch* const ring : all())
      for (std::size_t i = 0; array.backing != nullptr && !is_parameter(array) && i < ring->arrays.size(); ++i)
        if (ring->arrays[i].backing == array.backing && (writes || ring->what->uses[i].written))
          fail("a buffer cannot be ", writes ? "written" : "read", " while it is argument ", i + 1,
               " of the running ring ", ring->what->source.name, "; pause or stop the ring first");
  }

  static inline constinit std::mutex mutex;
};

class loan {
 public:
  /// `device` is null for the CPU. On any other, each array of `work` is a whole buffer, which stays there.
  loan(const launch& bound, driver* device) : work(bound), bound_(bound), device_(device) {
    await_pending(bound);
    lent_buffers::add(bound);
    try {
      read_parameters(work);
      for (std::size_t i = 0; i < work.arrays.size(); ++i) take(work.arrays[i], is_written(i));
    } catch (...) {
      lent_buffers::remove(bound);
      throw;
    }
  }
  loan(const loan&) = delete;
  loan& operator=(const loan&) = delete;
  ~loan() { lent_buffers::remove(bound_); }

  launch work;

  /// Once the device has finished.
  void give_back() const {
    for (std::size_t i = 0; i < work.arrays.size(); ++i) {
      if (!is_written(i) || device_ == nullptr) continue;
      const array_ref &own = work.arrays[i], &given = bound_.arrays[i];
      own.backing->changed_on(device_);
      if (own.backing == given.backing) continue;
      own.backing->to_host();
      std::memcpy(writable(given, given.size), own.data, given.bytes());
    }
  }

 private:
  [[nodiscard]] bool is_written(std::size_t i) const { return work.arrays[i].size != 0 && work.what->uses[i].written; }

  void take(array_ref& array, bool writes) const {
    if (array.size == 0) return;
    const bool is_whole = array.backing != nullptr && array.backing->bytes() == array.bytes();
    if (device_ == nullptr || !is_whole) {
      if (array.backing != nullptr) array.backing->to_host();
      if (device_ == nullptr) return writes ? static_cast<void>(writable(array, 0)) : void();
      array_ref copy = allocate_array(array.size, array.element_size, contents::any);
      std::memcpy(writable(copy, copy.size), array.data, array.bytes());
      array = std::move(copy);
    }
    array.backing->on(*device_, contents::current);
  }

  const launch& bound_;
  driver* device_;
};
}  // namespace weft::detail::rings
