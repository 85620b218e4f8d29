#pragma once

#include <weft/algorithm/indices.hpp>

namespace weft {
namespace detail::algorithms {
struct sparse_access;
}

/// A sparse matrix in compressed rows: those `values` from `offsets[r]` to below `offsets[r + 1]` are in row r, at the
/// columns that `indices` has for them. It shares buffers and borrows ranges, as `matrix` does.
template <std::floating_point T, detail::algorithms::index_type Index = int,
          detail::algorithms::index_type Offset = Index>
class csr_matrix {
  template <class Given, class Element>
  static constexpr bool is_range_of = std::same_as<detail::algorithms::element_of<Given>, Element>;

 public:
  /// Throws unless there is an index for each value, and one more offset than rows. What they hold is checked at each
  /// use.
  template <detail::algorithms::input<1> Values, detail::algorithms::input<1> Indices,
            detail::algorithms::input<1> Offsets, detail::count Rows, detail::count Columns>
    requires is_range_of<Values, T> && is_range_of<Indices, Index> && is_range_of<Offsets, Offset>
  csr_matrix(Values&& values, Indices&& indices, Offsets&& offsets, Rows rows, Columns columns)
      : values_(detail::simt::argument_traits<Values>::of(std::forward<Values>(values))),
        indices_(detail::simt::argument_traits<Indices>::of(std::forward<Indices>(indices))),
        offsets_(detail::simt::argument_traits<Offsets>::of(std::forward<Offsets>(offsets))),
        rows_(detail::checked_extent("the number of a matrix's rows", rows, 0)),
        columns_(detail::checked_extent("the number of a matrix's columns", columns, 0)) {
    if (indices_.array.size != size())
      detail::fail("a CSR matrix of ", size(), " values needs as many column indices, not ", indices_.array.size);
    if (offsets_.array.size != rows_ + 1)
      detail::fail("a CSR matrix of ", rows_, " x ", columns_, " needs ", rows_ + 1, " offsets, not ",
                   offsets_.array.size);
    if (rows_ == 0 && size() != 0) detail::fail("a CSR matrix of no rows cannot have ", size(), " values");
  }

  /// `size` counts the values that are stored.
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t size() const { return values_.array.size; }

 private:
  friend detail::algorithms::sparse_access;

  detail::given_argument values_, indices_, offsets_;
  std::size_t rows_, columns_;
};

template <detail::array_like Values, detail::array_like Indices, detail::array_like Offsets, detail::count... Sizes>
csr_matrix(Values&&, Indices&&, Offsets&&, Sizes...)
    -> csr_matrix<detail::item_of<Values>, detail::item_of<Indices>, detail::item_of<Offsets>>;

struct detail::algorithms::sparse_access {
  /// The values, the indices, the offsets, and then `others`.
  static auto arguments(const auto& sparse, const std::same_as<given_argument> auto&... others) {
    return std::array{sparse.values_, sparse.indices_, sparse.offsets_, others...};
  }
};
}  // namespace weft
