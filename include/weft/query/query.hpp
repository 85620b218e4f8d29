// A pipeline before its terminal: a recipe, which is a type, and the arguments that go with it.
//
// A recipe has its `columns`, a census of the scalars and arrays that it `holds`, whether it is `filtered` or
// `moves_rows`, and `lower`, which records it. If it is `staged`, its `prepare` must run first; see operator.hpp.
#pragma once

#include <weft/expr/trace.hpp>
#include <weft/ir/table.hpp>
#include <weft/runtime/passes.hpp>

#include <array>
#include <new>

namespace weft::inline WEFT_BUILD {
template <class Recipe, class Options>
class pipeline;
}

namespace weft::detail {
/// The rows that leave a stage.
template <std::size_t Columns>
struct flow {
  ir::value keep;
  std::array<ir::value, Columns> columns;
};

/// The columns of both, on the rows that the first keeps.
template <std::size_t First, std::size_t Second>
constexpr flow<First + Second> beside(const flow<First>& first, const flow<Second>& second) {
  flow<First + Second> both{first.keep, {}};
  std::copy(second.columns.begin(), second.columns.end(),
            std::copy(first.columns.begin(), first.columns.end(), both.columns.begin()));
  return both;
}

/// Makes the passes that a recipe needs before it can be read, and gives its rows, with those that it drops. It may
/// leave out those after the first `wanted`, and they then cannot fault. It may be called again.
template <class Recipe, class Options>
std::uint64_t prepared_rows([[maybe_unused]] passes& run, [[maybe_unused]] expr::collector at, std::uint64_t rows,
                            [[maybe_unused]] std::uint64_t wanted) {
  if constexpr (Recipe::staged) return Recipe::template prepare<Options>(run, at, rows, wanted);
  else return rows;
}

/// The base of a stage that works row by row.
template <class Before, expr::census Lambdas = expr::census{}>
struct stage_recipe {
  static constexpr expr::census holds = Before::holds + Lambdas;
  static constexpr bool filtered = Before::filtered, staged = Before::staged, moves_rows = Before::moves_rows;

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    return prepared_rows<Before, Options>(run, at, rows, wanted);
  }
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

template <class Options, class Recipe>
pipeline<Recipe, Options> as_pipeline_with(const query<Recipe>& rows) {
  return pipeline<Recipe, Options>(rows);
}

template <class T>
concept length = std::integral<T> && element<T> && !std::same_as<T, bool>;

template <length Length>
std::uint64_t checked_length(const char* source, Length length) {
  if constexpr (std::is_signed_v<Length>)
    if (length < 0) fail(source, " was given the negative length ", std::int64_t{length});
  return to_bits(length);
}

template <class Trace, bool Required = true>
constexpr void require_predicate() {
  static_assert(!Required || !Trace::valid || std::same_as<typename Trace::types, expr::type_list<bool>>,
                "A predicate returns bool; write a comparison such as x != 0, and join conditions with && or ||.");
}
}  // namespace weft::detail
