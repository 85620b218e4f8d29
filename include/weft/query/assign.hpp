// Assigning an array expression to a buffer.
#pragma once

#include <weft/expr/operators.hpp>
#include <weft/query/from.hpp>

namespace weft::detail {
template <>
struct assignment<this_build> {
  template <class T, class Node>
  static void assign(buffer<T>& target, const expression<Node>& values) {
    using work = storing<source_recipe<Node>, options<false, false>, expr::type_list<T>>;
    const auto rows = as_pipeline(values);
    const auto& source = pipeline_access::query_of(rows);
    if (source.bound.rows == target.size()) work::into(source, {&buffer_access::array_of(target), 1});
    else target = work::to_buffer(source);
  }
};
}  // namespace weft::detail

namespace weft::inline WEFT_BUILD {
#define WEFT_COMPOUND(compound, symbol)                                      \
  template <element T, detail::expr::operand Operand>                        \
  buffer<T>& operator compound(buffer<T>& target, const Operand & operand) { \
    return target = target symbol operand;                                   \
  }

/// `y += e` is `y = y + e`, and so on.
WEFT_COMPOUND(+=, +)
WEFT_COMPOUND(-=, -)
WEFT_COMPOUND(*=, *)
WEFT_COMPOUND(/=, /)
WEFT_COMPOUND(%=, %)
WEFT_COMPOUND(&=, &)
WEFT_COMPOUND(|=, |)
WEFT_COMPOUND(^=, ^)
WEFT_COMPOUND(<<=, <<)
WEFT_COMPOUND(>>=, >>)

#undef WEFT_COMPOUND
}  // namespace weft::inline WEFT_BUILD
