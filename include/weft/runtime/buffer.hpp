#pragma once

#include <weft/core/array.hpp>
#include <weft/core/record.hpp>
#include <weft/runtime/buffer_slice.hpp>

#include <initializer_list>
#include <iterator>
#include <span>  // and with it the range concepts, without the cost of parsing the views in <ranges>
#include <utility>

namespace weft {
template <class Node>
struct expression;

namespace detail {
/// Evaluates an array expression into a buffer. Defined with the pipelines, which lie above this layer.
template <class Build>
struct assignment;

template <class T>
constexpr void require_element() {
  static_assert(storable<T>,
                "weft's elements are bool, characters, integers of up to 64 bits, enums, float and double; convert the "
                "data to one of them, or describe a struct with WEFT_RECORD.");
}
}  // namespace detail

/// An array that stays on whichever device used it last. It owns its elements and copies like a vector; expressions,
/// pipelines and plans share its storage. Whatever allocates or moves data throws `weft::error` if it cannot.
template <class T>
class buffer {
  static_assert((detail::require_element<T>(), true));

 public:
  using value_type = T;

  buffer() = default;

  /// `size` zeros.
  explicit buffer(std::size_t size) : array_(detail::allocate_array(size, sizeof(T))) {}

  /// A copy of `values`.
  template <std::ranges::forward_range Range>
    requires std::same_as<std::ranges::range_value_t<Range>, T>
  explicit buffer(Range&& values) : buffer(static_cast<std::size_t>(std::ranges::distance(values))) {
    T* place = write().data();
    for (auto&& each : values) *place++ = each;
  }
  buffer(std::initializer_list<T> values) : buffer(std::span(values)) {}

  /// The values of an array expression, computed on the default device.
  template <class Node, class Build = detail::this_build>
  buffer(const expression<Node>& values) {  // NOLINT(google-explicit-constructor)
    detail::assignment<Build>::assign(*this, values);
  }

  buffer(const buffer& other) { *this = other; }
  buffer(buffer&& other) noexcept : array_(std::exchange(other.array_, nothing())) {}
  ~buffer() = default;

  /// Keeps its storage if the sizes are equal.
  buffer& operator=(const buffer& other) {
    if (this == &other) return *this;
    buffer resized = size() == other.size() ? buffer() : buffer(other.size());
    buffer& target = size() == other.size() ? *this : resized;
    detail::await_pending(other.array_, false);
    detail::await_pending(target.array_, true);
    if (!other.empty()) target.array_.backing->copy_from(*other.array_.backing);
    return *this = std::move(target);
  }
  buffer& operator=(buffer&& other) noexcept {
    array_ = std::exchange(other.array_, nothing());
    return *this;
  }

  /// Computes an array expression in one pass on the default device. Keeps its storage if the sizes are equal.
  template <class Node, class Build = detail::this_build>
  buffer& operator=(const expression<Node>& values) {
    detail::assignment<Build>::assign(*this, values);
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return array_.size; }
  [[nodiscard]] bool empty() const { return array_.size == 0; }

  /// The elements, on the host, once queued work has written them. Valid until the buffer is next written or destroyed.
  [[nodiscard]] std::span<const T> read() const { return {static_cast<T*>(detail::on_host(array_, false)), size()}; }

  /// The elements, on the host, to be changed, once queued work is done with them. Valid until the buffer is next used.
  [[nodiscard]] std::span<T> write() { return {static_cast<T*>(detail::on_host(array_, true)), size()}; }

  /// `count` elements from `first`, with no copy. Throws if it does not have them.
  [[nodiscard]] buffer_slice<T> slice(std::size_t first, std::size_t count) { return sliced<T>(first, count); }
  [[nodiscard]] buffer_slice<const T> slice(std::size_t first, std::size_t count) const {
    return sliced<const T>(first, count);
  }

 private:
  friend detail::buffer_access;

  static detail::array_ref nothing() { return detail::borrowed_array(nullptr, 0, sizeof(T)); }

  template <class Element>
  [[nodiscard]] buffer_slice<Element> sliced(std::size_t first, std::size_t count) const;

  detail::array_ref array_ = nothing();
};

template <std::ranges::forward_range Range>
buffer(Range&&) -> buffer<std::ranges::range_value_t<Range>>;

template <class Node>
buffer(const expression<Node>&) -> buffer<typename Node::type>;

namespace detail {
struct buffer_access {
  static const array_ref& array_of(const auto& elements) { return elements.array_; }

  template <class T>
  static buffer_slice<T> slice_over(array_ref array) {
    return buffer_slice<T>(std::move(array));
  }

  template <class T>
  static buffer<T> adopt(array_ref array) {
    buffer<T> elements;
    elements.array_ = std::move(array);
    return elements;
  }
};
}  // namespace detail

template <class T>
template <class Element>
buffer_slice<Element> buffer<T>::sliced(std::size_t first, std::size_t count) const {
  return detail::buffer_access::slice_over<Element>(detail::checked_slice(array_, first, count));
}
}  // namespace weft
