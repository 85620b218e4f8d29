#include "algorithms/peers.hpp"

#include <cblas.h>

#include <Eigen/Core>
#include <stdexcept>

namespace bench::peers {
namespace {
template <class T>
using rows_of = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using row_of = Eigen::Matrix<T, 1, Eigen::Dynamic>;

CBLAS_TRANSPOSE flag(bool turned) { return turned ? CblasTrans : CblasNoTrans; }

template <class T>
auto either(auto for_floats, auto for_doubles) {
  if constexpr (std::same_as<T, float>) return for_floats;
  else return for_doubles;
}
}  // namespace

std::string openblas_kernels() {
  const std::string name = openblas_get_corename();
#ifdef __AVX2__
  const bool has_avx512 = name == "SkylakeX" || name == "Cooperlake" || name == "SapphireRapids";
  const bool wants_avx512 = __builtin_cpu_supports("avx512bw") != 0;
  if (!has_avx512 && (wants_avx512 || (name != "Haswell" && name != "Zen")))
    throw std::runtime_error("OpenBLAS chose its kernels for " + name + "; set OPENBLAS_CORETYPE to " +
                             (wants_avx512 ? "SkylakeX" : "Haswell"));
#endif
  return name;
}

void use_openblas_threads(int count) { openblas_set_num_threads(count); }

template <std::floating_point T>
void linear<T>::openblas_product(product_shape shape, const T* a, const T* b, T* c) {
  const auto [rows, columns, depth, left_turned, right_turned] = shape;
  either<T>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, flag(left_turned), flag(right_turned), rows, columns, depth, 1, a,
                                      left_turned ? rows : depth, b, right_turned ? depth : columns, 0, c, columns);
}

template <std::floating_point T>
void linear<T>::eigen_product(product_shape shape, const T* a, const T* b, T* c) {
  const auto with = [](bool turned, const T* start, int rows, int columns, const auto& use) {
    if (turned) use(Eigen::MatrixX<T>::Map(start, rows, columns));
    else use(rows_of<T>::Map(start, rows, columns));
  };
  with(shape.left_turned, a, shape.rows, shape.depth, [&](const auto& left) {
    with(shape.right_turned, b, shape.depth, shape.columns,
         [&](const auto& right) { rows_of<T>::Map(c, shape.rows, shape.columns).noalias() = left * right; });
  });
}

template <std::floating_point T>
void linear<T>::rectify(product_shape shape, const T* bias, T* c) {
  auto result = rows_of<T>::Map(c, shape.rows, shape.columns);
  result = (result.rowwise() + row_of<T>::Map(bias, shape.columns)).cwiseMax(T{0});
}

template <std::floating_point T>
void linear<T>::openblas_matvec(int rows, int columns, bool turned, const T* a, const T* x, T* y) {
  either<T>(cblas_sgemv, cblas_dgemv)(CblasRowMajor, flag(turned), rows, columns, 1, a, columns, x, 1, 0, y, 1);
}

/// Eigen's own sums of a row-major matrix's columns walk down each, and are several times slower than this.
template <std::floating_point T>
void linear<T>::eigen_sums(int rows, int columns, bool of_columns, const T* a, T* totals) {
  const auto items = rows_of<T>::Map(a, rows, columns);
  auto sums = row_of<T>::Map(totals, of_columns ? columns : rows);
  if (of_columns) sums.setZero();
  else sums = items.rowwise().sum().transpose();
  for (int row = 0; of_columns && row < rows; ++row) sums += items.row(row);
}

template struct linear<float>;
template struct linear<double>;
}  // namespace bench::peers
