// Runs any number of aggregates in one pass.
#pragma once

#include <weft/query/aggregate.hpp>
#include <weft/query/one_group.hpp>
#include <weft/query/program.hpp>
#include <weft/runtime/execute.hpp>
#include <weft/runtime/plan.hpp>

#include <tuple>

namespace weft::detail::inline WEFT_BUILD {
/// A pipeline that ends in aggregates. Its result is their tuple if `Several`, else the one's own.
template <class Recipe, class Options, bool Several, class... Bound>
class aggregation {
  static_assert(2 * (1 + ... + Bound::size) <= ir::most_results,
                "These are too many aggregates for one pass; split them in two.");
  static constexpr expr::census holds = (Recipe::holds + ... + Bound::holds);
  using all = std::tuple<typename Bound::result...>;

 public:
  using result = std::conditional_t<Several, all, std::tuple_element_t<0, all>>;
  static constexpr const char* name = Several ? "aggregate" : (Bound::name, ...);

  static constexpr ir::table make() {
    expr::lowering state;
    const auto rows = Recipe::lower(state);
    bits position = ir::fault_position;
    (Bound::lower(state, rows, sizeof...(Bound) == 1, position), ...);
    return ir::prune(state.into.code());
  }

  static result run(const query<Recipe>& source, auto&... aggregators) {
    const auto& bound = bind(source, aggregators...);
    if constexpr (Recipe::staged) return run_kept(kept(bound));
    else
      return finish(job{program_for<aggregation, Options>::get(), bound.rows, bound.scalars, bound.arrays},
                    bound.place);
  }

  static plan<result> make_plan(const query<Recipe>& source, auto&... aggregators) {
    return {job_of(source, aggregators...), run_kept};
  }

  static bound_job job_of(const query<Recipe>& source, auto&... aggregators) {
    return kept(bind(source, aggregators...));
  }

  /// The answer from the table's `results`, for a caller that holds an `ieee_mode`.
  WEFT_INLINE static result read(const bits* results) {
    const bits* next = results + ir::fault_position + 1;
    return result{Bound::template read<this_build>(next)...};  // braces fix the order
  }

 private:
  static constexpr aggregate_part parts[] = {{Bound::name, Bound::size}...};

  static decltype(auto) bind(const query<Recipe>& source, [[maybe_unused]] auto&... aggregators) {
    if constexpr (holds.scalars == Recipe::holds.scalars && (Bound::trace::is_fixed && ...)) {
      return (source.bound);
    } else {
      arguments<holds.scalars, holds.arrays> bound{source.bound.rows, source.bound.place};
      expr::collector out = bound.start();
      source.bound.collect(out);
      (Bound::collect(aggregators, out), ...);
      return bound;
    }
  }

  static bound_job kept(const auto& bound) {
    return keep(program_for<aggregation, Options>::get(), ir::frozen<aggregation>::view, bound, {}, parts,
                staging_of<Recipe, Options>());
  }

  static result run_kept(const bound_job& work) {
    if constexpr (Recipe::staged) return finish(work);
    else return finish(work.view(), work.place);
  }

  static result finish(const auto& work, auto... place) {
    bits results[ir::most_results];
    const ieee_mode mode;
    execute(work, place..., results);
    result values = read(results);
    mode.settle(values);
    return values;
  }
};

template <class Recipe, class Options, bool Several, class... Bound>
using aggregation_for =
    std::conditional_t<(Bound::fits_one_pass && ...), aggregation<Recipe, Options, Several, Bound...>,
                       one_group<Recipe, Options, Several, Bound...>>;

template <class Recipe, class Options, bool Several, aggregate... Aggregators>
using aggregation_of =
    aggregation_for<Recipe, Options, Several, bound_aggregate<Aggregators, typename Recipe::columns>...>;
}  // namespace weft::detail::inline WEFT_BUILD
