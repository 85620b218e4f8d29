// Buffers and slices of them as a device's kernels take them, for the length of one run.
#pragma once

#include <weft/runtime/storage.hpp>

#include <vector>

namespace weft::detail {
/// Kernels make wide accesses, and OpenCL has no pointer into a buffer. So a slice that starts where the device has no
/// part goes through a copy on the device.
class device_parts {
 public:
  explicit device_parts(driver& device) : device_(device) {}

  /// `array` is a buffer's, and not empty.
  const allocation& of(const array_ref& array, contents wanted) {
    const allocation& whole =
        array.backing->on(device_, is_replaced_by(array, array.size) ? wanted : contents::current);
    const std::size_t offset = offset_of(array), alignment = device_.facts().part_alignment;
    if (offset == 0) return whole;
    if (const part* const known = find(array)) return *known->memory;
    const bool is_copy = alignment == 0 || offset % alignment != 0;
    memory_pool::lease memory = is_copy ? device_.memory.take(array.bytes())
                                        : memory_pool::unpooled(device_.part_of(whole, offset, array.bytes()));
    if (is_copy) device_.start_copy({memory.get()}, {&whole, offset}, array.bytes(), lane::main);
    parts_.push_back({array.data, array.bytes(), std::move(memory), is_copy ? &whole : nullptr});
    return *parts_.back().memory;
  }

  /// Follows a launch that writes `array`.
  void mark_changed(const array_ref& array) const {
    if (const part* const known = find(array); known != nullptr && known->copied_from != nullptr)
      device_.start_copy({known->copied_from, offset_of(array)}, {known->memory.get()}, array.bytes(), lane::main);
    array.backing->changed_on(&device_);
  }

 private:
  struct part {
    const void* start;
    std::size_t bytes;
    memory_pool::lease memory;
    const allocation* copied_from;
  };

  [[nodiscard]] const part* find(const array_ref& array) const {
    for (const part& each : parts_)
      if (each.start == array.data && each.bytes == array.bytes()) return &each;
    return nullptr;
  }

  driver& device_;
  std::vector<part> parts_;
};
}  // namespace weft::detail
