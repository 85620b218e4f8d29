// Runs aggregates whose state is more than a number, as the one group of all the rows.
#pragma once

#include <weft/query/count.hpp>
#include <weft/query/group_by.hpp>
#include <weft/query/into.hpp>

namespace weft::detail::inline WEFT_BUILD {
/// As `aggregation`.
template <class Recipe, class Options, bool Several, class... Bound>
class one_group {
  using counter = bound_aggregate<decltype(weft::count()), typename Recipe::columns>;
  using recipe = dense_group_recipe<Recipe, no_key<true>, counter, Bound...>;
  using work = storing<recipe, Options>;
  using all = std::tuple<typename Bound::result...>;

 public:
  using result = std::conditional_t<Several, all, std::tuple_element_t<0, all>>;

  static result run(const query<Recipe>& source, auto&... aggregators) { return finish(bind(source, aggregators...)); }

  static plan<result> make_plan(const query<Recipe>& source, auto&... aggregators) {
    return {bind(source, aggregators...), finish};
  }

  /// The answer from the group's row.
  static result read(const typename recipe::columns::row& row) {
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return result{read_one<Bound, Is>(row)...};
    }(std::index_sequence_for<Bound...>{});
  }

 private:
  static bound_job bind(const query<Recipe>& source, auto&... aggregators) {
    return work::bind(extended<recipe>(source, {1}, aggregate_arguments<typename Recipe::columns>(aggregators)...), {});
  }

  /// The row has the key, the count, and then the aggregates' columns.
  template <class Each, std::size_t Index>
  static typename Each::result read_one(const typename recipe::columns::row& row) {
    constexpr std::size_t first = [] {
      std::size_t columns = 2, next = 0;
      ((columns += next++ < Index ? Bound::columns::size : 0), ...);
      return columns;
    }();
    if constexpr (is_optional<typename Each::result>)
      if (std::get<1>(row) < Each::least_rows) return std::nullopt;
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return typename Each::columns::row{std::get<first + Is>(row)...};
    }(std::make_index_sequence<Each::columns::size>{});
  }

  static result finish(const bound_job& bound) {
    typename work::vector_destination output;
    store(bound, output);
    return read(output.rows[0]);
  }
};
}  // namespace weft::detail::inline WEFT_BUILD
