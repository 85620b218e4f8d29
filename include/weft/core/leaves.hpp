// An element as the scalars that it is made of. A pipeline holds a record as one value for each of them.
#pragma once

#include <weft/core/element_type.hpp>

#include <array>
#include <cstring>
#include <tuple>

namespace weft::detail {
template <class... Tuples>
using joined = decltype(std::tuple_cat(std::declval<Tuples>()...));

template <class T>
constexpr auto leaf_sample() {
  if constexpr (array_field<T>)
    return []<std::size_t... Is>(std::index_sequence<Is...>) {
      return std::tuple_cat((static_cast<void>(Is), leaf_sample<typename fixed_array<T>::item>())...);
    }(std::make_index_sequence<fixed_array<T>::size>{});
  else if constexpr (record<T>)
    return with_members<T>(
        []<class... Members>(Members...) { return std::tuple_cat(leaf_sample<typename Members::type>()...); });
  else return std::tuple<T>{};
}

/// The types of the scalars in `Ts`, as a `std::tuple`.
template <class... Ts>
using leaf_types = joined<decltype(leaf_sample<Ts>())...>;

struct leaf_place {
  scalar type = scalar::u8;
  std::uint32_t offset = 0;
  std::uint32_t column = 0;  ///< which of the elements it is in
};

/// Where each scalar of `Ts` is.
template <class... Ts>
inline constexpr auto leaf_places = [] {
  std::array<leaf_place, (leaf_count<Ts> + ...)> all{};
  std::size_t next = 0;
  std::uint32_t column = 0;
  for (const element_type* each : {&described<Ts>::type...}) {
    each->each_leaf([&](scalar type, std::uint32_t offset) { all[next++] = {type, offset, column}; });
    ++column;
  }
  return all;
}();

/// The number of scalars in the elements of `Ts` before the one at `Index`.
template <std::size_t Index, class... Ts>
inline constexpr std::size_t leaves_before = [] {
  std::size_t count = 0, next = 0;
  ((count += next++ < Index ? leaf_count<Ts> : 0), ...);
  return count;
}();

inline bits read_scalar(const void* value, std::uint32_t offset, scalar type) {
  bits word = 0;
  std::memcpy(&word, static_cast<const char*>(value) + offset, size_of(type));
  return wrap(type, word);
}

/// The element whose scalars are at `row` of `columns`.
template <storable T>
T gathered(void* const* columns, std::size_t row) {
  T whole{};
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    constexpr auto& places = leaf_places<T>;
    (std::memcpy(reinterpret_cast<char*>(&whole) + places[Is].offset,
                 static_cast<const char*>(columns[Is]) + row * size_of(places[Is].type), size_of(places[Is].type)),
     ...);
  }(std::make_index_sequence<leaf_count<T>>{});
  return whole;
}
}  // namespace weft::detail
