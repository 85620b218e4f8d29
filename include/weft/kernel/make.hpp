// Records as values.
#pragma once

#include <weft/expr/record.hpp>
#include <weft/kernel/object.hpp>

#include <tuple>

namespace weft::detail::simt {
template <class T>
inline constexpr bool has_object = object<T>;
template <class... Ts>
inline constexpr bool has_object<std::tuple<Ts...>> = (has_object<Ts> || ...);

template <class Record, class... Fields>
inline constexpr bool makes = with_members<Record>([]<class... Members>(Members...) {
  if constexpr (sizeof...(Members) == sizeof...(Fields)) return (gives<Fields, typename Members::type, true> && ...);
  else return false;
});

template <class T>
constexpr void copy_field(T& target, const auto& source) {
  if constexpr (!array_field<T>) target = source;
  else if constexpr (is_tuple<std::remove_cvref_t<decltype(source)>>)
    std::apply([&, next = std::size_t{0}](const auto&... each) mutable { (copy_field(target[next++], each), ...); },
               source);
  else
    for (std::size_t i = 0; i < fixed_array<T>::size; ++i) copy_field(target[i], source[i]);
}
}  // namespace weft::detail::simt

namespace weft {
/// A record with these listed fields. An array field takes an array or a `std::tuple`. From constants alone, it is the
/// plain struct.
template <record Record, class... Fields>
constexpr auto make(const Fields&... fields) {
  using namespace detail::simt;
  if constexpr (!makes<Record, Fields...>) {
    detail::expr::refuse(owner_of(std::tie(fields...)), detail::expr::require_fields<detail::never<Record>>);
    return Record{};
  } else if constexpr (!(has_object<Fields> || ...)) {
    Record made{};
    detail::with_members<Record>(
        [&]<class... Members>(Members...) { (copy_field(made.*Members::pointer, fields), ...); });
    return made;
  } else {
    recording& state = recording::of(owner_of(std::tie(fields...)));
    leaves_of<Record> all;
    detail::ir::value* next = all.data();
    detail::with_members<Record>(
        [&]<class... Members>(Members...) { ((next = flatten<typename Members::type>(state, fields, next)), ...); });
    return assembled<values, Record>(state, all);
  }
}

/// `condition ? yes : no`, for records in a kernel.
template <detail::simt::object Condition, class Yes, class No>
  requires record<detail::simt::plain_of<Yes>> && std::same_as<detail::simt::plain_of<Yes>, detail::simt::plain_of<No>>
constexpr auto if_else(const Condition& condition, const Yes& yes, const No& no) {
  using namespace detail::simt;
  using type = plain_of<Yes>;
  recording& state = recording::of(owner_of(condition));
  const detail::ir::value holds = detail::ir::truth(state.lower(condition));
  leaves_of<type> result = flattened<type>(state, yes);
  const leaves_of<type> otherwise = flattened<type>(state, no);
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = detail::ir::select(holds, result[k], otherwise[k]);
  return assembled<values, type>(state, result);
}
}  // namespace weft
