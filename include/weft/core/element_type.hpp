// An element's type as plain data, for the parts that are not templates.
#pragma once

#include <weft/core/record.hpp>

#include <span>
#include <string_view>

namespace weft::detail {
struct element_type;

struct field {
  const char* name;
  std::uint32_t offset;
  const element_type* type;
};

/// A scalar, a record, or a field that is an array.
struct element_type {
  std::string_view name;  ///< in C++
  std::uint32_t size = 0;
  std::uint32_t alignment = 0;
  scalar number = scalar::u8;  ///< for a scalar
  std::span<const field> fields = {};
  const element_type* item = nullptr;  ///< for an array
  bool is_array = false;

  [[nodiscard]] constexpr bool is_scalar() const { return fields.empty() && !is_array; }

  /// Calls `visit(type, offset)` for each scalar, in the order of the listed fields.
  constexpr void each_leaf(auto&& visit, std::uint32_t offset = 0) const {
    if (is_scalar()) visit(number, offset);
    for (const field& each : fields) each.type->each_leaf(visit, offset + each.offset);
    for (std::uint32_t done = 0; is_array && done < size; done += item->size) item->each_leaf(visit, offset + done);
  }
};

/// By contents, because each shared library may have its own description of a type.
constexpr bool operator==(const element_type& a, const element_type& b) {
  if (a.name != b.name || a.size != b.size || a.fields.size() != b.fields.size() || a.is_array != b.is_array)
    return false;
  for (std::size_t i = 0; i < a.fields.size(); ++i)
    if (a.fields[i].offset != b.fields[i].offset || !(*a.fields[i].type == *b.fields[i].type)) return false;
  return !a.is_array || *a.item == *b.item;
}

inline constexpr std::string_view scalar_names[] = {"bool",     "int8_t",  "uint8_t",  "int16_t", "uint16_t", "int32_t",
                                                    "uint32_t", "int64_t", "uint64_t", "float",   "double"};

template <class T>
struct described {
  static constexpr element_type type{scalar_names[static_cast<unsigned>(scalar_of<T>)], sizeof(T), sizeof(T),
                                     scalar_of<T>};
};

template <array_field T>
struct described<T> {
  static constexpr element_type type{
      "", sizeof(T), alignof(T), scalar::u8, {}, &described<typename fixed_array<T>::item>::type, true};
};

template <record T>
struct described<T> {
  static constexpr auto fields = with_members<T>([]<class... Members>(Members...) {
    const auto description = describe_record<T>();
    std::size_t next = 0;
    return std::array{
        field{description.field_names[next++], Members::offset, &described<typename Members::type>::type}...};
  });
  static constexpr element_type type{describe_record<T>().name, sizeof(T), alignof(T), scalar::u8, fields};
};
}  // namespace weft::detail
