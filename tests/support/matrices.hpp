// Matrices with gaps between their rows, in memory that ends at an unreadable page.
#pragma once

#include <weft/kernel/matrix.hpp>

#include "values.hpp"

namespace tests {
template <class T>
class gapped_matrix {
 public:
  const std::size_t rows, columns, stride;

  /// Every element is random, those in the gaps too.
  gapped_matrix(std::size_t height, std::size_t width, std::size_t gap, bits seed)
      : rows(height), columns(width), stride(width + gap), first_(random_values<T>(spanned(), seed)), room_(spanned()) {
    std::ranges::copy(first_, all().begin());
  }

  [[nodiscard]] std::span<T> all() const { return room_.all().last(spanned()); }
  [[nodiscard]] T& operator()(std::size_t row, std::size_t column) const { return all()[row * stride + column]; }
  [[nodiscard]] weft::matrix<T> view() const { return {all(), rows, columns, stride}; }

  /// What it held at first, with what `element(row, column)` gives in place of each element.
  [[nodiscard]] std::vector<T> with(const auto& element) const {
    std::vector<T> changed = first_;
    for (std::size_t row = 0; row < rows; ++row)
      for (std::size_t column = 0; column < columns; ++column) changed[row * stride + column] = element(row, column);
    return changed;
  }

  void restore() const { std::ranges::copy(first_, all().begin()); }

 private:
  [[nodiscard]] std::size_t spanned() const { return rows == 0 || columns == 0 ? 0 : (rows - 1) * stride + columns; }

  std::vector<T> first_;
  fenced<T> room_;
};
}  // namespace tests
