#pragma once

#include <weft/core/share.hpp>

#include <cstddef>

namespace weft::detail {
class storage;

/// An array that work reads or writes: a host range, or a buffer's elements. The members have no defaults, because a
/// pipeline sets every one, and zeroing them first would be a good part of a small call.
struct array_ref {
  const void* data;  ///< on the host; for a buffer, what is there may be stale
  std::size_t size;
  unsigned element_size;
  bool indexed;      ///< read at any index, not row by row
  storage* backing;  ///< set for a buffer
  share owner;       ///< empty if the array is borrowed

  [[nodiscard]] std::size_t bytes() const { return size * element_size; }
};

/// An array that someone else keeps alive.
inline array_ref borrowed_array(const void* data, std::size_t size, unsigned element_size) {
  return {data, size, element_size, false, nullptr, {}};
}
}  // namespace weft::detail
