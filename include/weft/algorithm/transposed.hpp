#pragma once

#include <weft/algorithm/operand.hpp>

namespace weft {
/// A `matrix`, read with its rows as columns. It is an operand of `matmul` and `matvec`, and moves nothing.
template <class T>
class transposed {
 public:
  explicit transposed(matrix<T> original) : original_(std::move(original)) {}

  [[nodiscard]] std::size_t rows() const { return original_.columns(); }
  [[nodiscard]] std::size_t columns() const { return original_.rows(); }

 private:
  friend detail::matrix_access;

  matrix<T> original_;
};
}  // namespace weft

namespace weft::detail::algorithms {
template <class T>
inline constexpr bool is_transposed = false;
template <class T>
inline constexpr bool is_transposed<transposed<T>> = true;

/// A matrix, or the transpose of one.
template <class Given>
concept factor = input<Given, 2> || is_transposed<std::remove_cvref_t<Given>>;

/// The matrix as it lies in memory.
template <factor Given>
const auto& stored(const Given& given) {
  if constexpr (is_transposed<Given>) return matrix_access::original_of(given);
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
