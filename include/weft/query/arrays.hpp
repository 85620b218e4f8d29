// Buffers and ranges as the arrays that work reads and writes.
#pragma once

#include <weft/expr/expression.hpp>
#include <weft/runtime/buffer.hpp>

#include <iterator>
#include <vector>

namespace weft::detail {
template <class T>
inline constexpr bool is_buffer = false;
template <class T>
inline constexpr bool is_buffer<buffer<T>> = true;

/// A buffer, or anything that a range-based `for` can read.
template <class T>
concept array_like = is_buffer<std::remove_cvref_t<T>> || requires(T& given) { std::begin(given) != std::end(given); };

template <class T>
concept contiguous = std::ranges::contiguous_range<T> && std::ranges::sized_range<T>;

template <array_like T>
constexpr auto item_sample() {
  if constexpr (is_buffer<std::remove_cvref_t<T>>) {
    return std::type_identity<typename std::remove_cvref_t<T>::value_type>{};  // which the buffer has checked
  } else {
    using type = std::iter_value_t<decltype(std::begin(std::declval<T&>()))>;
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

/// Shares a buffer, borrows a contiguous lvalue, takes over a contiguous rvalue, and copies any other range.
template <array_like T>
array_ref readable(T&& given) {
  using plain = std::remove_cvref_t<T>;
  using type = item_of<T>;
  if constexpr (is_buffer<plain>) {
    return buffer_access::array_of(given);
  } else if constexpr (!storable<type>) {
    return {};  // refused above
  } else if constexpr (contiguous<T> && std::ranges::borrowed_range<T>) {
    return borrowed_array(std::ranges::data(given), static_cast<std::size_t>(std::ranges::size(given)), sizeof(type));
  } else if constexpr (contiguous<T>) {
    share owner;
    array_ref array = readable(owner.emplace<plain>(std::forward<T>(given)));
    array.owner = std::move(owner);
    return array;
  } else {
    std::vector<std::conditional_t<std::same_as<type, bool>, std::uint8_t, type>> copy;
    for (const type each : given) copy.push_back(static_cast<typename decltype(copy)::value_type>(each));
    return readable(std::move(copy));
  }
}

template <class T>
concept writable_array = is_buffer<std::remove_reference_t<T>> ||
                         (contiguous<T> && std::ranges::borrowed_range<T> &&
                          !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<T>>>);

template <element T>
struct expr::operand_traits<buffer<T>> {
  static column<T> tree(const buffer<T>& operand) { return {buffer_access::array_of(operand)}; }
};
}  // namespace weft::detail
