#pragma once

#include <weft/core/array.hpp>
#include <weft/runtime/pending.hpp>
#include <weft/runtime/storage.hpp>

#include <span>
#include <type_traits>

namespace weft {
namespace detail {
struct buffer_access;

/// The host's copy, up to date, once no queued work is in the way.
WEFT_OUTLINE inline void* on_host(const array_ref& array, bool writes) {
  if (array.size == 0) return nullptr;
  await_pending(array, writes);
  array.backing->to_host();
  return writes ? writable(array, 0) : const_cast<void*>(array.data);
}

inline array_ref checked_slice(const array_ref& array, std::size_t first, std::size_t count) {
  if (first > array.size || count > array.size - first)
    fail("a slice of ", count, " elements from ", first, " does not fit in ", array.size);
  return elements_of(array, first, count);
}
}  // namespace detail

/// Neighbouring elements of a buffer, or a graph's transient. It serves wherever a buffer does. It is a handle, like a
/// span: its copies are the same elements, it keeps them alive, and it is read-only just if `T` is const.
template <class T>
class buffer_slice {
 public:
  using value_type = std::remove_const_t<T>;

  buffer_slice() = default;

  template <std::same_as<value_type> Other>
    requires std::is_const_v<T>
  buffer_slice(const buffer_slice<Other>& other) : array_(other.array_) {}  // NOLINT(google-explicit-constructor)

  // With no move, none is ever left with a size and no elements.
  buffer_slice(const buffer_slice&) = default;
  buffer_slice& operator=(const buffer_slice&) = default;
  ~buffer_slice() = default;

  [[nodiscard]] std::size_t size() const { return array_.size; }
  [[nodiscard]] bool empty() const { return array_.size == 0; }

  /// These three are as those of a buffer.
  [[nodiscard]] buffer_slice slice(std::size_t first, std::size_t count) const {
    return buffer_slice(detail::checked_slice(array_, first, count));
  }
  [[nodiscard]] std::span<const T> read() const { return {static_cast<T*>(detail::on_host(array_, false)), size()}; }
  [[nodiscard]] std::span<T> write() const
    requires(!std::is_const_v<T>)
  {
    return {static_cast<T*>(detail::on_host(array_, true)), size()};
  }

 private:
  friend detail::buffer_access;
  friend buffer_slice<const T>;

  explicit buffer_slice(detail::array_ref array) : array_(std::move(array)) {}

  detail::array_ref array_ = detail::borrowed_array(nullptr, 0, sizeof(T));
};
}  // namespace weft
