// The arrays that a kernel indexes, and its other parameters.
#pragma once

#include <weft/core/element_type.hpp>
#include <weft/kernel/object.hpp>

namespace weft::detail::simt {
template <bool Matches>
constexpr void require_dimensions() {
  static_assert(Matches, "An array of one dimension is indexed a[i], and one of two a(row, column).");
}

template <bool IsAllowed>
constexpr void require_no_array_assignment() {
  static_assert(IsAllowed, "An array cannot be assigned or swapped; copy its elements, or use two rows of one array.");
}

template <bool IsOneOrTwo>
constexpr void require_few_dimensions() {
  static_assert(IsOneOrTwo, "An array has one dimension or two; flatten the others into its index.");
}

/// The type that an array of `T` is declared with on a device. For a record it is a word that has its alignment.
template <class T>
inline constexpr scalar word_of = [] {
  if constexpr (element<T>) return stored_type(scalar_of<T>);
  else return integer_type(alignof(T) < 8 ? alignof(T) : 8, false);
}();

/// An array's lengths are i32 values, but for the i64 size of an argument.
struct layout {
  site start;
  ir::value rows = {}, columns = {}, stride = {};  ///< with one dimension, only `columns`
  ir::cause row_fault = {}, column_fault = {};
};

/// `Role` tells apart what a parameter is given; the arrays that a kernel declares itself have that of `shared`.
template <storable T, unsigned Dimensions, ir::role Role>
class array {
  using kind = elements<Role != ir::role::in>;

 public:
  using value_type = T;

  constexpr explicit array(const layout& where) : where_(where) {}
  constexpr array(const array&) = default;
  /// It would rename the array during compilation, once, whatever branch or loop it is in.
  constexpr void operator=(
      const array& /*other*/) const {  // NOLINT(misc-unconventional-assign-operator, cert-oop54-cpp)
    expr::refuse(&state(), require_no_array_assignment<never<T>>);
  }

  /// Reads the element now, or stores to it if it is assigned to in place. An index out of bounds makes the launch
  /// throw.
  template <class Index>
  constexpr weft_object<kind, T> operator[](Index&& index) const {
    if constexpr (Dimensions == 2) expr::refuse(&state(), require_dimensions<never<Index>>);
    const auto [position, inside] =
        check_index(state(), std::forward<Index>(index), where_.columns, where_.column_fault);
    return at(is_argument() ? position : ir::convert(scalar::i32, position), inside);
  }

  /// The same for two dimensions. Each index is checked on its own.
  template <class Row, class Column>
  constexpr weft_object<kind, T> operator()(Row&& row, Column&& column) const {
    if constexpr (Dimensions == 1) expr::refuse(&state(), require_dimensions<never<Row>>);
    if constexpr (Dimensions != 2) return (*this)[0];
    const checked_index y = check_index(state(), std::forward<Row>(row), where_.rows, where_.row_fault);
    const checked_index x = check_index(state(), std::forward<Column>(column), where_.columns, where_.column_fault);
    const ir::value before = ir::convert(where_.stride.type, y.index) * where_.stride;
    const ir::value index = is_argument() ? state().into.emit(opcode::flat, scalar::i64, before, x.index)
                                          : before + ir::convert(scalar::i32, x.index);
    return at(index, y.inside & x.inside);
  }

  /// The number of elements: an `int64_t`, as an argument may have more than 2^31.
  [[nodiscard]] constexpr expr::value<std::int64_t> size() const {
    const ir::value columns = ir::convert(scalar::i64, where_.columns);
    return {state(), Dimensions == 1 ? columns : columns * ir::convert(scalar::i64, where_.rows)};
  }

  [[nodiscard]] constexpr expr::value<int> rows() const
    requires(Dimensions == 2)
  {
    return {state(), where_.rows};
  }
  [[nodiscard]] constexpr expr::value<int> columns() const
    requires(Dimensions == 2)
  {
    return {state(), where_.columns};
  }

 private:
  [[nodiscard]] constexpr recording& state() const { return *where_.start.state; }
  [[nodiscard]] constexpr bool is_argument() const { return where_.column_fault.what <= ir::cause::column; }

  [[nodiscard]] constexpr weft_object<kind, T> at(ir::value index, ir::value inside) const {
    kind source{where_.start};
    source.index = index;
    source.inside = inside;
    return {source, 0};
  }

  layout where_;
};

/// Where a shared array, a thread's own or a table is, given what declares it. `rows` is 0 if it has one dimension.
template <storable T>
constexpr layout fixed_layout(recording& state, ir::value declared, ir::cause::kind what, std::size_t rows,
                              std::size_t columns) {
  const auto number = [&](std::size_t count) { return state.into.constant(static_cast<int>(count)); };
  const ir::value length = what == ir::cause::table ? ir::value{} : number(rows == 0 ? columns : rows * columns);
  return {{.state = &state, .array = declared, .element_size = sizeof(T), .length = length},
          number(rows),
          number(columns),
          number(columns),
          {what, static_cast<std::uint32_t>(rows)},
          {what, static_cast<std::uint32_t>(columns)}};
}

/// How a parameter of a kernel's lambda is described and made.
template <class Parameter>
struct parameter_traits {};

template <class T, unsigned Dimensions, ir::role Role>
struct parameter_traits<array<T, Dimensions, Role>> {
  using type = T;
  static constexpr bool is_shared = Role == ir::role::shared;
  static constexpr ir::parameter description{Role, &described<T>::type, Dimensions, 0,
                                             is_shared ? 2 : 2 * Dimensions - 1};

  static constexpr array<T, Dimensions, Role> make(recording& state, unsigned position, unsigned slot) {
    if constexpr (Dimensions != 1 && Dimensions != 2) expr::refuse(&state, require_few_dimensions<never<T>>);
    const auto given = [&](scalar type, unsigned k) { return state.into.leaf(opcode::given, type, slot + k); };
    const opcode op = is_shared ? opcode::sized_shared : Role == ir::role::in ? opcode::input : opcode::output;
    layout where{{.state = &state,
                  .array = state.into.leaf(op, word_of<T>, is_shared ? slot + 1 : position),
                  .element_size = sizeof(T)}};
    if constexpr (Dimensions == 2) {
      where = {where.start,           given(scalar::i32, 0),      given(scalar::i32, 1),
               given(scalar::i64, 2), {ir::cause::row, position}, {ir::cause::column, position}};
    } else {
      where.columns = given(is_shared ? scalar::i32 : scalar::i64, 0);
      where.column_fault = {is_shared ? ir::cause::sized_shared : ir::cause::element, position};
      if (is_shared) where.start.length = where.columns;
    }
    return array<T, Dimensions, Role>(where);
  }
};

template <class T>
struct parameter_traits<weft_object<values, T>> {
  using type = T;
  static constexpr ir::parameter description{ir::role::arg, &described<T>::type, 1, 0, leaf_count<T>};

  static constexpr weft_object<values, T> make(recording& state, unsigned /*position*/, unsigned slot) {
    leaves_of<T> all;
    ir::value* next = all.data();
    described<T>::type.each_leaf([&](scalar type, std::uint32_t /*offset*/) {
      *next++ = ir::cast(type, state.into.leaf(opcode::given, stored_type(type), slot++));
    });
    return assembled<values, T>(state, all);
  }
};

template <class T>
concept parameter = requires { parameter_traits<T>::description; };
}  // namespace weft::detail::simt

namespace weft {
/// A kernel's parameter: an array that it only reads. It is given a buffer or a range or, with two dimensions, a
/// `matrix`.
template <detail::storable T, unsigned Dimensions = 1>
using in = detail::simt::array<T, Dimensions, detail::ir::role::in>;

/// An array that it stores results to. Elements that are not stored to keep their values.
template <detail::storable T, unsigned Dimensions = 1>
using out = detail::simt::array<T, Dimensions, detail::ir::role::out>;

/// An array that it reads and changes.
template <detail::storable T, unsigned Dimensions = 1>
using inout = detail::simt::array<T, Dimensions, detail::ir::role::inout>;

/// A number or a record that is the same for every thread.
template <detail::storable T>
using arg = detail::simt::weft_object<detail::simt::values, T>;

/// An array that each group has to itself, unset at first. It is given its length.
template <detail::storable T>
using shared = detail::simt::array<T, 1, detail::ir::role::shared>;
}  // namespace weft
