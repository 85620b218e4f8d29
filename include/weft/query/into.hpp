// The terminals that store rows.
#pragma once

#include <weft/expr/cast.hpp>
#include <weft/query/arrays.hpp>
#include <weft/query/program.hpp>
#include <weft/query/query.hpp>
#include <weft/runtime/destinations.hpp>
#include <weft/runtime/execute.hpp>

#include <tuple>

namespace weft::detail {
template <array_like T>
using stored_item = std::conditional_t<storable<item_of<T>>, item_of<T>, int>;

template <storable... Ts>
struct outputs {
  std::array<array_ref, sizeof...(Ts)> arrays;
};

inline namespace WEFT_BUILD {
template <class Recipe, class Options, class Targets = typename Recipe::columns,
          class Columns = typename Recipe::columns>
class storing;

/// A pipeline that ends by storing its columns as `Targets`.
template <class Recipe, class Options, class... Targets, class... Columns>
class storing<Recipe, Options, expr::type_list<Targets...>, expr::type_list<Columns...>> {
  static constexpr bool one_each = sizeof...(Targets) == sizeof...(Columns);
  static constexpr bool was_refused = (std::same_as<Columns, expr::unknown_column> || ...);
  static_assert(one_each || was_refused,
                "into takes one output for each column; select the columns that you want first.");
  static_assert(Recipe::columns::width <= ir::most_outputs, "A pipeline stores at most 64 columns; split it in two.");
  static constexpr bool lossless = [] {
    if constexpr (one_each && !was_refused) return (expr::lossless<Columns, Targets> && ...);
    return true;
  }();
  static_assert(lossless, "The output's element type could lose a value; write weft::cast<T>(value) to convert it.");

 public:
  using vector_destination = new_vector<Targets...>;
  static constexpr const char* name = Recipe::filtered ? "filter" : "map";
  static constexpr expr::census holds = Recipe::holds;

  static constexpr ir::table make() {
    expr::lowering state;
    const auto rows = Recipe::lower(state);
    bits position = 0;
    for (const leaf_place& target : leaf_places<Targets...>) {
      const ir::value element = ir::stored(ir::cast(target.type, rows.columns[position % rows.columns.size()]));
      state.into.emit(opcode::store, element.type, element, rows.keep, {}, position++);
    }
    return ir::prune(state.into.code());
  }

  static std::size_t into(const query<Recipe>& source, std::span<const array_ref> arrays) {
    given_arrays output(arrays);
    return run(source, output);
  }

  static auto to_vector(const query<Recipe>& source) {
    vector_destination output;
    run(source, output);
    return std::move(output.rows);
  }

  static auto to_buffer(const query<Recipe>& source) {
    array_ref arrays[] = {borrowed_array(nullptr, 0, sizeof(Targets))...};
    new_arrays output(arrays, has_records ? contents::current : contents::any);
    run(source, output);
    using result = std::conditional_t<sizeof...(Targets) == 1, buffer<typename expr::type_list<Targets...>::first>,
                                      std::tuple<buffer<Targets>...>>;
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return result{buffer_access::adopt<Targets>(std::move(arrays[Is]))...};
    }(std::index_sequence_for<Targets...>{});
  }

  static bound_job bind(const query<Recipe>& source, std::span<const array_ref> arrays) {
    staging stages = staging_of<Recipe, Options>();
    if constexpr (std::same_as<expr::type_list<Targets...>, typename Recipe::columns> && !has_records) {
      if constexpr (requires { Recipe::is_column; }) stages.only_copies = Recipe::is_column;
      if constexpr (requires { Recipe::moves_columns; }) stages.sorts_columns = Recipe::moves_columns;
    }
    if constexpr (has_records) stages.record_leaves = leaf_places<Targets...>;
    return keep(program_for<storing, Options>::get(), ir::frozen<storing>::view, source.bound, arrays, {}, stages);
  }

  static plan<std::size_t> make_plan(const query<Recipe>& source, std::span<const array_ref> arrays) {
    return {bind(source, arrays), [](const bound_job& work) -> std::size_t {
              given_arrays output(work.outputs);
              if constexpr (is_one_table) return store(work.view(&output), work.place);
              else return store(work, output);
            }};
  }

 private:
  static constexpr bool has_records = (record<Targets> || ...), is_one_table = !Recipe::staged && !has_records;

  static std::size_t run(const query<Recipe>& source, destination& output) {
    const auto& bound = source.bound;
    if constexpr (!is_one_table) return store(bind(source, {}), output);
    else
      return store({program_for<storing, Options>::get(), bound.rows, bound.scalars, bound.arrays, &output},
                   bound.place);
  }
};
}  // namespace WEFT_BUILD
}  // namespace weft::detail

namespace weft {
/// For `pipeline.plan`: stores one column in each of `arrays`, which are buffers or contiguous ranges.
template <detail::array_like... Arrays>
  requires(sizeof...(Arrays) > 0)
[[nodiscard]] detail::outputs<detail::stored_item<Arrays>...> into(Arrays&&... arrays) {
  static_assert((detail::writable_array<Arrays> && ...),
                "An output is a buffer, a std::span or a named contiguous container, and is not const; for any other "
                "container, copy from to_vector().");
  return {{detail::readable(std::forward<Arrays>(arrays))...}};
}
}  // namespace weft
