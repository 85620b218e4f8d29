// The linear algebra of small matrices.
#pragma once

#include <weft/kernel/vectors/geometry.hpp>

namespace weft::detail::vectors {
template <class T>
concept square = shaped<T> && shape_of<T>::size == shape_of<T>::row_size;

inline namespace WEFT_BUILD {
/// The determinant of the rows and columns of `m` that are in two sets of `Size`, expanded along the first row.
template <std::size_t Size>
constexpr auto subdeterminant(const auto& m, unsigned rows, unsigned columns) {
  const auto lowest = [](unsigned set) { return static_cast<std::size_t>(std::countr_zero(set)); };
  const auto& row = part(m, lowest(rows));
  if constexpr (Size == 1) {
    return compute([](const auto& x) { return +x; }, part(row, lowest(columns)));
  } else {
    unsigned left = columns;
    return reduce(std::plus{}, generate<Size>([&](std::size_t i) {
                    const std::size_t column = lowest(std::exchange(left, left & (left - 1)));
                    const auto rest = subdeterminant<Size - 1>(m, rows & (rows - 1), columns & ~(1U << column));
                    const auto term = compute(std::multiplies{}, part(row, column), rest);
                    return i % 2 == 0 ? term : compute(std::negate{}, term);
                  }));
  }
}

/// The matrix whose rows are the columns of `m`.
template <shaped Matrix>
constexpr auto turned(const Matrix& m) {
  if constexpr (shape_of<Matrix>::rank != 2) {
    return refuse<mistake::not_matrix>(m);
  } else {
    return generate<shape_of<Matrix>::row_size>([&](std::size_t column) {
      return generate<shape_of<Matrix>::size>([&](std::size_t row) { return part(part(m, row), column); });
    });
  }
}

template <class Matrix>
constexpr Matrix make_identity() {
  Matrix m{};
  if constexpr (!square<Matrix>) return refuse<mistake::not_square>(m);
  else
    for (std::size_t i = 0; i < shape<Matrix>::size; ++i) m[i][i] = 1;
  return m;
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail::vectors

namespace weft::inline WEFT_BUILD {
/// The square matrix with ones on its diagonal, as in `identity<float3x3>`.
template <detail::vectors::shaped Matrix>
inline constexpr Matrix identity = detail::vectors::make_identity<Matrix>();

/// The product of linear algebra. A vector is a row on the left, and a column on the right.
template <class A, class B>
  requires detail::vectors::matrix_product<A, B>
constexpr auto operator*(const A& a, const B& b) {
  using namespace detail::vectors;
  if constexpr ((shape_of<A>::rank == 1 ? shape_of<A>::size : shape_of<A>::row_size) != shape_of<B>::size)
    return refuse<mistake::product>(a, b);
  else if constexpr (shape_of<A>::rank == 1) return turned(b) * a;
  else if constexpr (shape_of<B>::rank == 1)
    return generate<shape_of<A>::size>([&](std::size_t row) { return weft::dot(part(a, row), b); });
  else return generate<shape_of<A>::size>([&](std::size_t row) { return part(a, row) * b; });
}

/// The determinant of a square matrix.
template <detail::vectors::shaped Matrix>
constexpr auto determinant(const Matrix& m) {
  using namespace detail::vectors;
  constexpr unsigned all = (1U << shape_of<Matrix>::size) - 1;
  if constexpr (!square<Matrix>) return refuse<mistake::not_square>(typename shape_of<Matrix>::number{}, m);
  else return subdeterminant<shape_of<Matrix>::size>(m, all, all);
}

/// The inverse of a square matrix of floats, by cofactors. That of a singular matrix has infinities or NaNs.
template <detail::vectors::shaped Matrix>
constexpr auto inverse(const Matrix& m) {
  using namespace detail::vectors;
  constexpr std::size_t size = shape_of<Matrix>::size;
  constexpr unsigned all = (1U << size) - 1;
  if constexpr (!square<Matrix>) {
    return refuse<mistake::not_square>(m);
  } else if constexpr (!std::floating_point<typename shape_of<Matrix>::number>) {
    return refuse<mistake::integers>(m);
  } else {
    const auto adjugate = generate<size>([&](std::size_t column) {
      return generate<size>([&](std::size_t row) {
        const auto rest = subdeterminant<size - 1>(m, all & ~(1U << row), all & ~(1U << column));
        return (row + column) % 2 == 0 ? rest : compute(std::negate{}, rest);
      });
    });
    return adjugate / weft::determinant(m);
  }
}
}  // namespace weft::inline WEFT_BUILD
