// What the immediates of a kernel's places, atomics and checks say.
#pragma once

#include <weft/core/memory_model.hpp>
#include <weft/ir/primitives.hpp>

namespace weft::detail::ir {
/// The threads of a sub-group, on every device. They are neighbours in their group, counted along x first.
inline constexpr unsigned sub_group_size = 32;

/// The most threads in a group, on any device.
inline constexpr unsigned largest_group = 1024;

/// A place is `index * stride + offset` bytes into its array, and has a type of its own, which is not bool.
struct spacing {
  std::uint32_t stride = 0;
  std::uint32_t offset = 0;

  [[nodiscard]] constexpr bits immediate() const { return bits{offset} << 32 | stride; }
  static constexpr spacing of(const instruction& place) {
    return {static_cast<std::uint32_t>(place.immediate), static_cast<std::uint32_t>(place.immediate >> 32)};
  }
};

/// The index is an i32 or an i64.
constexpr value place_in(value array, value index, value inside, scalar type, spacing where) {
  return array.owner->emit(opcode::place, type, array, index, inside, where.immediate());
}

/// An element of an array of scalars, at an index that is known to be in bounds.
constexpr value place_in(value array, value index) {
  return place_in(array, index, array.owner->constant(true), array.type, {size_of(array.type)});
}

constexpr value fetch(value place) { return unary(opcode::fetch, place); }
constexpr void put(value place, value element) { place.owner->emit(opcode::put, place.type, place, element); }

/// On floats, `min` and `max` are those of `extreme`, and a compare-exchange compares bits.
enum class update : std::uint8_t { add, min, max, bit_and, bit_or, bit_xor, exchange, compare_exchange, load, store };

struct atomic_form {
  update what = update::add;
  memory_scope scope = memory_scope::device;

  static constexpr atomic_form of(const instruction& atomic) {
    return {static_cast<update>(atomic.immediate & 0xff), static_cast<memory_scope>(atomic.immediate >> 8)};
  }
};

constexpr value atomic(atomic_form form, value place, value operand, value expected) {
  const bits immediate = static_cast<bits>(form.scope) << 8 | static_cast<bits>(form.what);
  return place.owner->emit(opcode::atomic, place.type, place, operand, expected, immediate);
}
constexpr value atomic(atomic_form form, value place, value operand) { return atomic(form, place, operand, operand); }

/// Why a kernel's check can fail. It fits 32 bits, and that of a zero divisor is the low bits of `zero_divisor`.
struct cause {
  enum kind : std::uint8_t {
    element,  ///< this and the next three have a parameter's position as their detail
    row,
    column,
    sized_shared,
    shared,  ///< this and the next three have a length as their detail
    local,
    table,
    field,
    zero_step,
    long_loop,  ///< the detail is the device's limit; no thread is to blame
    zero_divisor = 15
  };
  static constexpr std::uint32_t most_detail = (1U << 27) - 1;

  kind what = element;
  std::uint32_t detail = 0;
  bool index_is_unsigned = false;

  [[nodiscard]] constexpr bits immediate() const {
    return bits{what} << 28 | to_bits(index_is_unsigned) << 27 | detail;
  }
  static constexpr cause of(bits immediate) {
    return {static_cast<kind>(immediate >> 28 & 15), static_cast<std::uint32_t>(immediate & most_detail),
            (immediate >> 27 & 1) != 0};
  }
};
}  // namespace weft::detail::ir
