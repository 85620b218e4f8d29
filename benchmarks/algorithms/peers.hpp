// What the algorithms are set against. All matrices are row-major.
#pragma once

#include <concepts>
#include <string>

namespace bench::peers {
struct product_shape {
  int rows, columns, depth;
  bool left_turned = false, right_turned = false;
};

/// The name of the kernels that OpenBLAS chose. Throws if this processor has better ones.
std::string openblas_kernels();
void use_openblas_threads(int count);

template <std::floating_point T>
struct linear {
  static void openblas_product(product_shape shape, const T* a, const T* b, T* c);
  static void eigen_product(product_shape shape, const T* a, const T* b, T* c);
  /// `c = max(c + bias, 0)`, with an element of `bias` for each column.
  static void rectify(product_shape shape, const T* bias, T* c);

  static void openblas_matvec(int rows, int columns, bool turned, const T* a, const T* x, T* y);
  static void eigen_sums(int rows, int columns, bool of_columns, const T* a, T* totals);
};
}  // namespace bench::peers
