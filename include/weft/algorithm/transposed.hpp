#pragma once

#include <weft/algorithm/operand.hpp>

namespace weft {
/// A `matrix`, read with its rows as columns. It is an operand of `matmul` and `matvec`, and moves nothing.
/// That of a `transposed` is not `Turned`, and reads as the matrix does.
template <class T, bool Turned = true>
class transposed {
 public:
  explicit transposed(matrix<T> original)
    requires Turned
      : original_(std::move(original)) {}
  explicit transposed(transposed<T, !Turned> other) : original_(std::move(other.original_)) {}

  [[nodiscard]] std::size_t rows() const { return Turned ? original_.columns() : original_.rows(); }
  [[nodiscard]] std::size_t columns() const { return Turned ? original_.rows() : original_.columns(); }

 private:
  friend detail::matrix_access;
  friend transposed<T, !Turned>;

  matrix<T> original_;
};

// Without this, `transposed(transposed(m))` would be a copy of the inner one.
template <class T, bool Turned>
explicit transposed(transposed<T, Turned>) -> transposed<T, !Turned>;
}  // namespace weft

namespace weft::detail::algorithms {
template <class T>
inline constexpr bool is_transposed = false;
template <class T, bool Turned>
inline constexpr bool is_transposed<transposed<T, Turned>> = Turned;

template <class T>
inline constexpr bool wraps_matrix = false;
template <class T, bool Turned>
inline constexpr bool wraps_matrix<transposed<T, Turned>> = true;

/// A matrix, or the transpose of one.
template <class Given>
concept factor = input<Given, 2> || wraps_matrix<std::remove_cvref_t<Given>>;

/// The matrix as it lies in memory.
template <factor Given>
const auto& stored(const Given& given) {
  if constexpr (wraps_matrix<Given>) return matrix_access::original_of(given);
  else return given;
}

template <factor Given>
using stored_as = decltype(stored(std::declval<Given>()));

/// The shape that a matrix has in a product.
struct sides {
  bits rows, columns;

  sides(const operand& stored, bool turned)
      : rows(turned ? stored.columns : stored.rows), columns(turned ? stored.rows : stored.columns) {}
  [[nodiscard]] std::string text() const { return concat(rows, " x ", columns); }
};

/// Element (`row`, `column`) of `matrix` or, if `Turned`, of its transpose.
template <bool Turned>
constexpr auto element_at(const auto& matrix, const auto& row, const auto& column) {
  if constexpr (Turned) return +matrix(column, row);
  else return +matrix(row, column);
}
}  // namespace weft::detail::algorithms
