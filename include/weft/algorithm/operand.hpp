// An algorithm's arrays, as its recipe sees them.
#pragma once

#include <weft/kernel/arguments.hpp>

#include <string>

namespace weft::detail::algorithms {
/// A range or a matrix of any element type. A range is one row.
struct operand : given_argument {
  [[nodiscard]] bits size() const { return rows * columns; }

  /// As errors give it: `2 x 3`, or `6` for a range.
  [[nodiscard]] std::string shape() const { return dimensions == 2 ? concat(rows, " x ", columns) : concat(columns); }

  [[nodiscard]] bool has_shape(bits height, bits width) const { return rows == height && columns == width; }

  /// The storage, with the gaps between the rows.
  [[nodiscard]] operand as_range() const { return {{type, 1, is_writable, array, 1, array.size, array.size}}; }

  /// The start of the storage, in rows with no gaps.
  [[nodiscard]] operand as_matrix(bits height, bits width) const {
    return {{type, 2, is_writable, array, height, width, width}};
  }

  [[nodiscard]] bool is_same_as(const operand& other) const {
    return array.data == other.array.data && *type == *other.type && has_shape(other.rows, other.columns) &&
           stride == other.stride;
  }
};

/// Parameter `i` of a launch, which is an array.
inline operand operand_of(const launch& work, std::size_t i) {
  const ir::parameter& wanted = work.what->source.parameters[i];
  const bits* const sizes = &work.scalars[wanted.slot];
  const bool has_rows = wanted.dimensions == 2;
  const bits rows = has_rows ? sizes[0] : 1, columns = sizes[has_rows ? 1 : 0];
  const bits stride = rows > 1 && columns != 0 ? sizes[2] : columns;  // one that leads to no element may be any number
  return {{wanted.type, wanted.dimensions, wanted.kind != ir::role::in, work.arrays[i], rows, columns, stride}};
}

/// Parameter `i` of a launch on the CPU, where it and all before it are matrices.
template <class T>
struct host_matrix {
  T* start;
  std::size_t rows, columns, stride;

  host_matrix(const ir::launch_frame& frame, std::size_t i)
      : start(static_cast<T*>(frame.arrays[i])),
        rows(frame.scalars[3 * i]),
        columns(frame.scalars[3 * i + 1]),
        stride(frame.scalars[3 * i + 2]) {}
};

template <class Given>
using element_of = typename simt::argument_traits<Given>::type;

/// What a kernel's `in<T, Dimensions>` can be given. `Given` is as a forwarding reference deduces it.
template <class Given, unsigned Dimensions>
concept input = simt::argument<Given> && (simt::argument_traits<Given>::dimensions == Dimensions);

/// The same for an `out<T, Dimensions>`.
template <class Given, unsigned Dimensions>
concept output = input<Given, Dimensions> && simt::argument_traits<Given>::is_writable;

/// Whether all have the same element type, which is `float` or `double`.
template <class First, class... Others>
concept of_one_float_type =
    std::floating_point<element_of<First>> && (std::same_as<element_of<First>, element_of<Others>> && ...);

/// How many pieces of `length` it takes to hold `count`.
constexpr bits pieces(bits count, bits length) { return (count + length - 1) / length; }
constexpr bits rounded_up(bits count, bits length) { return pieces(count, length) * length; }
}  // namespace weft::detail::algorithms
