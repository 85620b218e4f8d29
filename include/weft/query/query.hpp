// A pipeline before its terminal: a recipe, which is a type, and the arguments that go with it.
//
// A recipe has its `columns`, a census of the scalars and arrays that it `holds`, whether it is `filtered`, and
// `lower`, which records it.
#pragma once

#include <weft/expr/trace.hpp>
#include <weft/ir/table.hpp>
#include <weft/runtime/placement.hpp>

#include <array>
#include <new>

namespace weft::detail {
/// The rows that leave a stage.
template <std::size_t Columns>
struct flow {
  ir::value keep;
  std::array<ir::value, Columns> columns;
};

template <bool Fit>
constexpr void require_few_arrays() {
  static_assert(Fit, "A pipeline reads at most 256 arrays; split it in two.");
}

template <std::size_t Scalars, std::size_t Arrays>
struct arguments {
  static_assert((require_few_arrays<Arrays <= ir::most_arrays>(), true));
  std::uint64_t rows;
  placement place;
  std::array<bits, Scalars> scalars;
  std::array<array_ref, Arrays> arrays;

  /// A `collector` fills the rest.
  WEFT_INLINE arguments(std::uint64_t length, placement target) : rows(length), place(target) {}

  expr::collector start() { return {scalars.data(), arrays.data()}; }

  WEFT_INLINE void collect(expr::collector& out) const {
    // One word at a time: a wider load would wait for the stores that have just set them.
    for (bits each : scalars) {
      WEFT_OPAQUE_WORD(each);
      *out.scalars++ = each;
    }
    for (const array_ref& each : arrays) new (out.arrays++) array_ref(each);  // over one that owns nothing
  }
};

template <class Recipe>
struct query {
  arguments<Recipe::holds.scalars, Recipe::holds.arrays> bound;
};

template <class Trace, bool Required = true>
constexpr void require_predicate() {
  static_assert(!Required || !Trace::valid || std::same_as<typename Trace::types, expr::type_list<bool>>,
                "A predicate returns bool; write a comparison such as x != 0, and join conditions with && or ||.");
}
}  // namespace weft::detail
