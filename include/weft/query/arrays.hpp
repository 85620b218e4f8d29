// Buffers and ranges as the arrays that work reads and writes.
#pragma once

#include <weft/expr/expression.hpp>
#include <weft/runtime/buffer.hpp>
#include <weft/runtime/shared_span.hpp>

#include <iterator>
#include <tuple>
#include <vector>

namespace weft::detail {
template <class T>
inline constexpr bool is_buffer = false;
template <class T>
inline constexpr bool is_buffer<buffer<T>> = true;
template <class T>
inline constexpr bool is_buffer<buffer_slice<T>> = true;

/// Whether a buffer or a slice can be written, given its constness.
template <class T>
inline constexpr bool is_writable_buffer = false;
template <class T>
inline constexpr bool is_writable_buffer<buffer<T>> = true;
template <class T>
inline constexpr bool is_writable_buffer<buffer_slice<T>> = !std::is_const_v<T>;
template <class T>
inline constexpr bool is_writable_buffer<const buffer_slice<T>> = !std::is_const_v<T>;

template <class T>
concept iterable = requires(T& given) { std::begin(given) != std::end(given); };

template <iterable T>
using iterated = std::iter_value_t<decltype(std::begin(std::declval<T&>()))>;

/// A range of pairs or tuples, which is several arrays and not one.
template <class T>
concept tuple_range = iterable<T> && !record<iterated<T>> && (std::tuple_size<iterated<T>>::value > 0);

/// A buffer, or a range that is one array.
template <class T>
concept array_like = is_buffer<std::remove_cvref_t<T>> || (iterable<T> && !tuple_range<T>);

template <class T>
concept contiguous = std::ranges::contiguous_range<T> && std::ranges::sized_range<T>;

/// An Eigen vector that lies in memory. Its iterators do not say whether it is contiguous. Some of Eigen's expressions
/// declare a `data` that cannot be compiled, but their `rowStride` returns void.
template <class T>
concept eigen_vector = requires(T& given) {
  typename std::remove_cvref_t<T>::PlainObject;
  typename std::remove_cvref_t<T>::Nested;
  { given.rowStride() } -> std::integral;
  given.data();
};

/// Whether the elements outlive the argument. Eigen nests by reference just those types that may own theirs.
template <class T>
concept lends_elements =
    std::ranges::borrowed_range<T> ||
    (eigen_vector<T> && (std::is_reference_v<T> || !std::is_reference_v<typename std::remove_cvref_t<T>::Nested>));

/// Whether the type alone shows that each element lies next to the last.
template <class T>
concept adjacent = contiguous<T> || (eigen_vector<T> && std::remove_cvref_t<T>::InnerStrideAtCompileTime == 1);

/// Whether moving a `T` takes its elements along. That of an `Eigen::Ref` would leave them behind.
template <class T>
concept carries_elements = (contiguous<T> && !eigen_vector<T>) ||
                           std::same_as<std::remove_cvref_t<T>, typename std::remove_cvref_t<T>::PlainObject>;

template <adjacent T>
auto* first_element(T& given) {
  if constexpr (eigen_vector<T>) return given.data();
  else return std::ranges::data(given);
}

template <array_like T>
constexpr auto item_sample() {
  if constexpr (is_buffer<std::remove_cvref_t<T>>) {
    return std::type_identity<typename std::remove_cvref_t<T>::value_type>{};  // which the buffer has checked
  } else {
    using type = iterated<T>;
    static_cast<void>(&require_element<type>);
    return std::type_identity<type>{};
  }
}

/// What an array holds, which may have been refused.
template <array_like T>
using item_of = typename decltype(item_sample<T>())::type;

template <class T>
constexpr auto element_sample() {
  static_assert(!record<T>, "A view holds numbers, not records; view one array for each field, or join the records.");
  return std::conditional_t<element<T>, T, int>{};
}

template <array_like T>
using element_of = decltype(element_sample<item_of<T>>());

/// Shares a buffer or a shared span, borrows a contiguous lvalue, takes over a contiguous rvalue, and copies any other
/// range.
template <array_like T>
array_ref readable(T&& given) {
  using plain = std::remove_cvref_t<T>;
  using type = item_of<T>;
  if constexpr (is_buffer<plain>) {
    return buffer_access::array_of(given);
  } else if constexpr (is_shared_span<plain>) {
    return shared_span_access::array_of(given);
  } else if constexpr (!storable<type>) {
    return {};  // refused above
  } else if constexpr (adjacent<T> && lends_elements<T>) {
    return borrowed_array(first_element(given), static_cast<std::size_t>(std::ranges::size(given)), sizeof(type));
  } else if constexpr (adjacent<T> && carries_elements<T>) {
    share owner;
    array_ref array = readable(owner.emplace<plain>(std::forward<T>(given)));
    array.owner = std::move(owner);
    return array;
  } else {
    if constexpr (eigen_vector<T> && lends_elements<T>)
      if (given.innerStride() == 1)
        return borrowed_array(given.data(), static_cast<std::size_t>(given.size()), sizeof(type));
    std::vector<std::conditional_t<std::same_as<type, bool>, std::uint8_t, type>> copy;
    for (const type each : given) copy.push_back(static_cast<typename decltype(copy)::value_type>(each));
    return readable(std::move(copy));
  }
}

template <class T>
concept writable_array = is_writable_buffer<std::remove_reference_t<T>> ||
                         (adjacent<T> && (lends_elements<T> || is_shared_span<std::remove_cvref_t<T>>) &&
                          !std::is_const_v<std::remove_pointer_t<decltype(first_element(std::declval<T&>()))>>);

template <element T>
struct expr::operand_traits<buffer<T>> {
  static column<T> tree(const buffer<T>& operand) { return {buffer_access::array_of(operand)}; }
};

template <class T>
  requires element<std::remove_const_t<T>>
struct expr::operand_traits<buffer_slice<T>> {
  static column<std::remove_const_t<T>> tree(const buffer_slice<T>& operand) {
    return {buffer_access::array_of(operand)};
  }
};
}  // namespace weft::detail
