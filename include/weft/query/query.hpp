// A pipeline before its terminal: a recipe, which is a type, and the arguments that go with it.
//
// A recipe has its `columns`, a census of the scalars and arrays that it `holds`, whether it is `filtered`, and
// `lower`, which records it.
#pragma once

#include <weft/expr/trace.hpp>
#include <weft/ir/table.hpp>
#include <weft/runtime/placement.hpp>

#include <array>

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
    for (const bits each : scalars) *out.scalars++ = each;
    for (const array_ref& each : arrays) *out.arrays++ = each;
  }
};

template <class Recipe>
struct query {
  using recipe = Recipe;
  arguments<Recipe::holds.scalars, Recipe::holds.arrays> bound;
};

/// `before`, followed by the stage that `function` makes. This is when the function runs and its captures are read.
template <template <class, class> class Stage, class Recipe, class Function>
WEFT_INLINE auto extend(const query<Recipe>& before, Function& function) {
  using trace = expr::trace<Function, typename Recipe::columns>;
  query<Stage<Recipe, trace>> after{{before.bound.rows, before.bound.place}};
  expr::collector out = after.bound.start();
  before.bound.collect(out);
  trace::collect(function, out);
  return after;
}

template <class Trace, bool Required = true>
constexpr void require_predicate() {
  static_assert(!Required || !Trace::valid || std::same_as<typename Trace::types, expr::type_list<bool>>,
                "A predicate returns bool; write a comparison such as x != 0, and join conditions with && or ||.");
}
}  // namespace weft::detail
