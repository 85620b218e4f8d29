// The scalar types of a table, and how C++'s element types map onto them.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft {
/// A type that a column can hold: `bool`, a character or integer of up to 64 bits, an enum, `float` or `double`.
template <class T>
concept element =
    std::same_as<T, std::remove_cv_t<T>> &&
    (std::integral<T> || std::is_enum_v<T> || std::same_as<T, float> || std::same_as<T, double>) && sizeof(T) <= 8;
}  // namespace weft

namespace weft::detail {
enum class scalar : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// Any scalar's value: an integer extended to 64 bits by its own sign, a float's encoding, or 0 or 1.
using bits = std::uint64_t;

constexpr bool is_float(scalar type) { return type >= scalar::f32; }
constexpr bool is_integer(scalar type) { return type != scalar::boolean && !is_float(type); }
constexpr bool is_signed(scalar type) { return type <= scalar::i64 && static_cast<unsigned>(type) % 2 == 1; }

constexpr unsigned size_of(scalar type) {
  if (is_float(type)) return type == scalar::f32 ? 4 : 8;
  return type == scalar::boolean ? 1 : 1U << ((static_cast<unsigned>(type) - 1) / 2);
}
constexpr unsigned width_of(scalar type) { return 8 * size_of(type); }

constexpr scalar integer_type(unsigned size, bool with_sign) {
  return static_cast<scalar>(2 * std::countr_zero(size) + (with_sign ? 1 : 2));
}
constexpr scalar unsigned_type(scalar type) { return integer_type(size_of(type), false); }
constexpr scalar signed_type(scalar type) { return integer_type(size_of(type), true); }

/// The type that stands for `type` in memory and among a kernel's arguments.
constexpr scalar stored_type(scalar type) { return type == scalar::boolean ? scalar::u8 : type; }

/// The value of `type` that has the low bits of `value`.
constexpr bits wrap(scalar type, bits value) {
  const unsigned spare = type == scalar::boolean ? 63 : 64 - width_of(type);
  value <<= spare;
  return is_signed(type) ? static_cast<bits>(static_cast<std::int64_t>(value) >> spare) : value >> spare;
}

constexpr bits sign_bit(scalar type) { return bits{1} << (width_of(type) - 1); }
constexpr bits infinity(scalar type) { return type == scalar::f32 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000; }

/// The greatest value of `type`; for a float, infinity.
constexpr bits highest(scalar type) {
  if (is_float(type)) return infinity(type);
  return is_signed(type) ? sign_bit(type) - 1 : wrap(type, ~bits{0});
}

/// The least value of `type`; for a float, minus infinity.
constexpr bits lowest(scalar type) {
  if (is_float(type)) return infinity(type) | sign_bit(type);
  return is_signed(type) ? ~highest(type) : 0;
}

/// Whether every value of `from` is also a value of `to`.
constexpr bool holds(scalar to, scalar from) {
  if (to == from || from == scalar::boolean) return true;
  if (to == scalar::boolean || (is_float(from) && !is_float(to))) return false;
  return size_of(to) > size_of(from) && (is_float(to) || is_signed(to) || !is_signed(from));
}

template <element T>
inline constexpr scalar scalar_of = [] {
  if constexpr (std::is_enum_v<T>) return scalar_of<std::underlying_type_t<T>>;
  else if constexpr (std::same_as<T, bool>) return scalar::boolean;
  else if constexpr (std::integral<T>) return integer_type(sizeof(T), std::is_signed_v<T>);
  else return sizeof(T) == 4 ? scalar::f32 : scalar::f64;
}();

template <scalar Type>
constexpr auto zero_of() {
  if constexpr (Type == scalar::boolean) return false;
  else if constexpr (Type == scalar::i8) return std::int8_t{};
  else if constexpr (Type == scalar::u8) return std::uint8_t{};
  else if constexpr (Type == scalar::i16) return std::int16_t{};
  else if constexpr (Type == scalar::u16) return std::uint16_t{};
  else if constexpr (Type == scalar::i32) return std::int32_t{};
  else if constexpr (Type == scalar::u32) return std::uint32_t{};
  else if constexpr (Type == scalar::i64) return std::int64_t{};
  else if constexpr (Type == scalar::u64) return std::uint64_t{};
  else if constexpr (Type == scalar::f32) return float{};
  else return double{};
}

/// The C++ type of a scalar type.
template <scalar Type>
using native = decltype(zero_of<Type>());

template <element T>
constexpr bits to_bits(T value) {
  if constexpr (std::floating_point<T>) return std::bit_cast<native<unsigned_type(scalar_of<T>)>>(value);
  else return static_cast<bits>(static_cast<native<scalar_of<T>>>(value));
}

template <element T>
constexpr T from_bits(bits value) {
  if constexpr (std::floating_point<T>)
    return std::bit_cast<T>(static_cast<native<unsigned_type(scalar_of<T>)>>(value));
  else return static_cast<T>(static_cast<native<scalar_of<T>>>(value));
}
}  // namespace weft::detail
