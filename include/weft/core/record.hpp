// Structs whose fields weft knows by name.
#pragma once

#include <weft/core/scalar.hpp>

#include <array>
#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cstddef>
#include <tuple>
#include <type_traits>

/// Not for users. It is global so that lookup finds a WEFT_RECORD at global scope, as well as one beside its type.
template <class Kind>
struct weft_record_request {};

namespace weft::detail {
template <class T, std::size_t Offset, auto Pointer>
struct member {
  using type = T;
  static constexpr auto offset = static_cast<std::uint32_t>(Offset);
  static constexpr auto pointer = Pointer;
};

/// `Fields` is a struct with the record's field names, and for each the type that the request's kind gives it.
template <class Fields, class... Members>
struct record_description {
  using fields = Fields;
  using members = std::tuple<Members...>;
  const char* name;
  const char* field_names[sizeof...(Members)];
};

struct plain_fields {
  template <class T>
  using of = T;
};

/// The kind that gives each field a type of its own.
template <class... Fields>
struct field_list {};

template <class Kind, class T, std::size_t Index>
struct field_in {
  using type = typename Kind::template of<T>;
};
template <class... Fields, class T, std::size_t Index>
struct field_in<field_list<Fields...>, T, Index> : std::tuple_element<Index, std::tuple<Fields...>> {};

template <class Kind, class T, std::size_t Index>
using field_in_t = typename field_in<Kind, T, Index>::type;

template <class Record, class Kind = plain_fields>
constexpr auto describe_record()
    -> decltype(weft_describe_record(weft_record_request<Kind>{}, std::type_identity<Record>{})) {
  return weft_describe_record(weft_record_request<Kind>{}, std::type_identity<Record>{});
}
}  // namespace weft::detail

namespace weft {
/// A struct that WEFT_RECORD has described.
template <class T>
concept record = std::is_class_v<T> && requires { detail::describe_record<T>(); };
}  // namespace weft

namespace weft::detail {
/// What a buffer can hold.
template <class T>
concept storable = element<T> || record<T>;

template <class T>
struct fixed_array {};
template <class T, std::size_t Size>
struct fixed_array<T[Size]> {
  using item = T;
  static constexpr std::size_t size = Size;
};
template <class T, std::size_t Size>
struct fixed_array<std::array<T, Size>> : fixed_array<T[Size]> {};

template <class T>
concept array_field = requires { fixed_array<T>::size; };

template <record Record>
using members_of = typename decltype(describe_record<Record>())::members;

/// Calls `visit` with a `member` for each listed field.
template <record Record>
constexpr decltype(auto) with_members(auto visit) {
  return std::apply(visit, members_of<Record>{});
}

/// The scalars in a `T`.
template <class T>
inline constexpr std::size_t leaf_count = [] {
  if constexpr (array_field<T>) return fixed_array<T>::size * leaf_count<typename fixed_array<T>::item>;
  else if constexpr (record<T>)
    return with_members<T>([]<class... Members>(Members...) { return (leaf_count<typename Members::type> + ...); });
  else return std::size_t{1};
}();

template <class T>
concept field_type =
    storable<T> || (array_field<T> && storable<std::remove_all_extents_t<typename fixed_array<T>::item>>);

template <class Record, class... Members>
constexpr void require_record(std::tuple<Members...>* /*members*/) {
  static_assert(std::is_trivially_copyable_v<Record> && std::is_standard_layout_v<Record>,
                "A record is copied as bytes; make it a plain struct, with no virtual function or owning member.");
  static_assert((field_type<typename Members::type> && ...),
                "A record's listed fields are numbers, enums, records and fixed-size arrays of them; leave the others "
                "out of WEFT_RECORD, or describe a nested struct with a WEFT_RECORD of its own first.");
  static_assert(
      ((Members::offset % alignof(typename Members::type) == 0 && alignof(Record) >= alignof(typename Members::type)) &&
       ...),
      "A device cannot read a field that is not aligned; declare the struct without packing.");
}
}  // namespace weft::detail

#define WEFT_DETAIL_FIELD(r, type, i, name) ::weft::detail::field_in_t<WeftKind, decltype(type::name), i> name;
#define WEFT_DETAIL_NAME(r, type, i, name) BOOST_PP_COMMA_IF(i) BOOST_PP_STRINGIZE(name)
#define WEFT_DETAIL_MEMBER(r, type, i, name) \
  , ::weft::detail::member<decltype(type::name), offsetof(type, name), &type::name>
#define WEFT_DETAIL_EACH(macro, type, ...) BOOST_PP_SEQ_FOR_EACH_I(macro, type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
#define WEFT_DETAIL_DESCRIBE(type, label, ...)                                                                     \
  struct weft_fields {                                                                                             \
    WEFT_DETAIL_EACH(WEFT_DETAIL_FIELD, type, __VA_ARGS__)                                                         \
    constexpr auto weft_tie() const { return std::tie(__VA_ARGS__); }                                              \
  };                                                                                                               \
  return ::weft::detail::record_description<weft_fields WEFT_DETAIL_EACH(WEFT_DETAIL_MEMBER, type, __VA_ARGS__)> { \
    label, { WEFT_DETAIL_EACH(WEFT_DETAIL_NAME, type, __VA_ARGS__) }                                               \
  }

/// Makes a struct a record with the fields that are listed, at most 64. Write it after the struct, in its namespace or
/// at global scope. weft neither reads nor stores a field that is not listed.
#define WEFT_RECORD(type, ...)                                                                     \
  template <class WeftKind>                                                                        \
  constexpr auto weft_describe_record(::weft_record_request<WeftKind>, std::type_identity<type>) { \
    WEFT_DETAIL_DESCRIBE(type, #type, __VA_ARGS__);                                                \
  }                                                                                                \
  static_assert((::weft::detail::require_record<type>(static_cast<::weft::detail::members_of<type>*>(nullptr)), true))
