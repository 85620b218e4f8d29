#pragma once

#include <weft/core/element_type.hpp>
#include <weft/kernel/grid.hpp>
#include <weft/query/arrays.hpp>
#include <weft/runtime/binding.hpp>

namespace weft {
namespace detail {
struct matrix_access;

/// `const` unless it can be written.
template <array_like Elements>
using matrix_item = std::conditional_t<writable_array<Elements>, item_of<Elements>, const item_of<Elements>>;
}  // namespace detail

/// Storage, seen as rows by columns, row after row. It shares a buffer and borrows a range, as `from` does. `T` is
/// const if the storage cannot be written.
template <class T>
class matrix {
 public:
  /// Each row starts `stride` elements after the one before. Throws if the storage is too short, or the rows overlap.
  template <detail::array_like Elements, detail::count Rows, detail::count Columns, detail::count Stride>
    requires std::is_convertible_v<detail::matrix_item<Elements>*, T*>
  matrix(Elements&& elements, Rows rows, Columns columns, Stride stride)
      : view_{&detail::described<std::remove_const_t<T>>::type,
              2,
              !std::is_const_v<T>,
              detail::readable(std::forward<Elements>(elements)),
              detail::checked_extent("the number of a matrix's rows", rows, 0),
              detail::checked_extent("the number of a matrix's columns", columns, 0),
              detail::to_bits(stride)} {
    if (std::cmp_less(+stride, view_.columns))
      detail::fail("a matrix of ", view_.columns, " columns cannot have the stride ", +stride);
    const detail::uint128 spanned =
        view_.rows == 0 || view_.columns == 0 ? 0 : detail::uint128{view_.rows - 1} * view_.stride + view_.columns;
    if (spanned > view_.array.size)
      detail::fail("a matrix of ", view_.rows, " x ", view_.columns, " with the stride ", view_.stride,
                   " does not fit in ", view_.array.size, " elements");
    // A buffer moves as a whole. Of a range, only what the matrix spans is copied, or can overlap.
    if (view_.array.backing == nullptr) view_.array.size = static_cast<std::size_t>(spanned);
  }

  template <detail::array_like Elements, detail::count Rows, detail::count Columns>
    requires std::is_convertible_v<detail::matrix_item<Elements>*, T*>
  matrix(Elements&& elements, Rows rows, Columns columns)
      : matrix(std::forward<Elements>(elements), rows, columns, columns) {}

  /// These three are in elements, as they were given.
  [[nodiscard]] std::size_t rows() const { return view_.rows; }
  [[nodiscard]] std::size_t columns() const { return view_.columns; }
  [[nodiscard]] std::size_t stride() const { return view_.stride; }

 private:
  friend detail::matrix_access;

  detail::given_argument view_;
};

template <detail::array_like Elements, detail::count... Sizes>
matrix(Elements&&, Sizes...) -> matrix<detail::matrix_item<Elements>>;

struct detail::matrix_access {
  static const given_argument& view_of(const auto& elements) { return elements.view_; }
  static const auto& original_of(const auto& turned) { return turned.original_; }
};
}  // namespace weft
