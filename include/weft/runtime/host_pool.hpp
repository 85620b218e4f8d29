// The host's memory for buffers.
#pragma once

#include <weft/runtime/pool.hpp>

#include <cstdint>
#include <cstdlib>

namespace weft::detail {
/// The system commits a large one only as it is touched, and may take back the pages of one that is idle.
class WEFT_SHARED host_block final : public allocation {
 public:
  explicit host_block(std::size_t bytes) : start_(std::calloc(bytes + alignment, 1)) {
    if (start_ == nullptr) fail("out of memory on the host for ", bytes, " bytes");
    host_address = static_cast<char*>(start_) + (alignment - reinterpret_cast<std::uintptr_t>(start_) % alignment);
    prefer_large_pages(host_address, bytes);
  }
  ~host_block() override { std::free(start_); }

  host_block(const host_block&) = delete;
  host_block& operator=(const host_block&) = delete;

  void rest() override { lend_pages(host_address, pooled_bytes); }

 private:
  static constexpr std::size_t alignment = 128;

  void* start_;
};

/// Never destroyed.
WEFT_SHARED WEFT_OUTLINE inline memory_pool& host_pool() {
  static memory_pool* const only = [] {
    auto* const made =
        new memory_pool([](std::size_t bytes) { return std::unique_ptr<allocation>(new host_block(bytes)); },
                        [] { return memory_pool::source{"the host", physical_memory() / 4}; });
    static std::mutex* const mutex = &made->mutex();
    around_fork([] { mutex->lock(); }, [] { mutex->unlock(); });
    return made;
  }();
  return *only;
}

/// Throws if there is no room.
inline memory_pool::lease take_host_block(std::size_t count, std::size_t element_size, bool is_zeroed) {
  if (count >= PTRDIFF_MAX / element_size)
    fail("out of memory on the host for ", count, " elements of ", element_size, " bytes");
  memory_pool::lease block = host_pool().take(std::max<std::size_t>(count * element_size, 1));
  if (is_zeroed && block->is_reused) clear_pages(block->host_address, count * element_size);
  return block;
}
}  // namespace weft::detail
