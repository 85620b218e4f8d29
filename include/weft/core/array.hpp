#pragma once

#include <cstddef>
#include <memory>

namespace weft::detail {
class storage;

/// An array that work reads or writes: a host range, or a buffer's elements.
struct array_ref {
  const void* data = nullptr;  ///< on the host; for a buffer, what is there may be stale
  std::size_t size = 0;
  unsigned element_size = 1;
  bool indexed = false;               ///< read at any index, not row by row
  storage* backing = nullptr;         ///< set for a buffer
  std::shared_ptr<const void> owner;  ///< empty if the array is borrowed

  [[nodiscard]] std::size_t bytes() const { return size * element_size; }
};
}  // namespace weft::detail
