// The host's memory for a buffer.
#pragma once

#include <weft/core/error.hpp>

#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace weft::detail {
/// The system clears each fresh page, which takes as long as a pass over it. So the last few large blocks are kept for
/// arrays that need no zeros, on the terms that the system may take their pages back.
class WEFT_SHARED host_block {
 public:
  host_block() = default;

  /// Throws if there is no room.
  WEFT_OUTLINE host_block(std::size_t count, std::size_t element_size, bool is_zeroed) {
    if (count < PTRDIFF_MAX / element_size) {
      const std::size_t bytes = count * element_size + alignment;
      if (!is_zeroed && bytes >= least_kept) own_ = take_spare(bytes);
      if (own_.start != nullptr) return;
      do own_ = {is_zeroed ? std::calloc(bytes, 1) : std::malloc(bytes), bytes};
      while (own_.start == nullptr && free_spares());
    }
    if (own_.start == nullptr) fail("out of memory on the host for ", count, " elements of ", element_size, " bytes");
    prefer_large_pages(own_.start, own_.bytes);
    is_kept_ = !is_zeroed && own_.bytes >= least_kept;
  }

  ~host_block() { std::free(is_kept_ ? leave_spare(own_) : own_.start); }

  host_block(const host_block&) = delete;
  host_block& operator=(const host_block&) = delete;

  [[nodiscard]] void* address() const {
    return static_cast<char*>(own_.start) + (alignment - reinterpret_cast<std::uintptr_t>(own_.start) % alignment);
  }

 private:
  struct block {
    void* start;
    std::size_t bytes;
  };

  static constexpr std::size_t alignment = 64, least_kept = 1 << 20, most_kept = 1 << 30, spares = 16;

  /// None of these waits for the lock, which a forked child may have inherited in a locked state.
  block take_spare(std::size_t bytes) {
    const std::unique_lock lock(mutex, std::try_to_lock);
    block* best = nullptr;
    for (block& each : spare)
      if (lock && each.bytes >= bytes && each.bytes / 2 <= bytes && (best == nullptr || each.bytes < best->bytes))
        best = &each;
    is_kept_ = best != nullptr;
    return is_kept_ ? std::exchange(*best, {}) : block{};
  }

  /// Tells whether there were any.
  static bool free_spares() {
    const std::unique_lock lock(mutex, std::try_to_lock);
    std::size_t freed = 0;
    for (block& each : spare)
      if (lock) freed += each.bytes, std::free(std::exchange(each, {}).start);
    return freed != 0;
  }

  /// Gives what must be freed instead.
  WEFT_OUTLINE static void* leave_spare(block unused) {
    const std::unique_lock lock(mutex, std::try_to_lock);
    if (!lock || unused.bytes > most_kept) return unused.start;
    lend_pages(unused.start, unused.bytes);
    for (block& each : spare)
      if (std::swap(each, unused), unused.start == nullptr) break;
    return unused.start;
  }

  static inline constinit std::mutex mutex;
  static inline constinit block spare[spares] = {};  ///< the newest first
  block own_{};
  bool is_kept_ = false;
};
}  // namespace weft::detail
