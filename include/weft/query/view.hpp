#pragma once

#include <weft/expr/record.hpp>
#include <weft/query/arrays.hpp>

namespace weft::detail {
template <storable T>
class indexable {
 public:
  explicit indexable(array_ref array) : array_(std::move(array)) { array_.indexed = true; }

  [[nodiscard]] std::size_t size() const { return array_.size; }

  template <expr::operand Index>
  auto operator[]([[maybe_unused]] const Index& index) const {
    static_assert(!std::floating_point<expr::type_of<Index>>, "An index is an integer; write weft::cast<int>(index).");
    // A record has been refused, and keeps its fields so that their uses are not reported too.
    if constexpr (record<T>) return expr::assemble<T>(expr::flattened(T{}));
    else
      return expr::bounded(expr::subscript<T, expr::tree_of<Index>>{array_, expr::operand_traits<Index>::tree(index)});
  }

 private:
  array_ref array_;
};
}  // namespace weft::detail

namespace weft {
/// A table that an expression can index with `[]`, and that has a `size()`. It holds `elements` as `from` does. An
/// index out of bounds makes the terminal throw.
template <detail::array_like Elements>
[[nodiscard]] auto view(Elements&& elements) {
  using item = detail::item_of<Elements>;
  return detail::indexable<std::conditional_t<record<item>, item, detail::element_of<Elements>>>(
      detail::readable(std::forward<Elements>(elements)));
}
}  // namespace weft
