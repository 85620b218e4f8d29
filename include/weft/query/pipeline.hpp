#pragma once

#include <weft/query/aggregation.hpp>
#include <weft/query/average.hpp>
#include <weft/query/count.hpp>
#include <weft/query/extrema.hpp>
#include <weft/query/into.hpp>
#include <weft/query/options.hpp>
#include <weft/query/quantifiers.hpp>
#include <weft/query/reduce.hpp>
#include <weft/query/select.hpp>
#include <weft/query/sum.hpp>
#include <weft/query/where.hpp>

namespace weft::detail {
/// Reaches into a pipeline, for the sources that are built from one.
struct pipeline_access {
  static auto& query_of(auto& pipeline) { return pipeline.query_; }
};
}  // namespace weft::detail

namespace weft::inline WEFT_BUILD {
/// Rows that have not been computed yet. It is a value: a stage gives a new pipeline, and a terminal can run it any
/// number of times. Each lambda takes one `auto` parameter for each column. A terminal makes one pass, waits for it,
/// and throws `weft::error` for a fault, a bad output or a device that fails.
template <class Recipe, class Options = options<false, false>>
class [[nodiscard]] pipeline {
 public:
  /// Made by `from`, `iota` and `repeat`.
  explicit pipeline(const detail::query<Recipe>& query) : query_(query) {}
  WEFT_INLINE pipeline(std::uint64_t rows, detail::placement place) : query_{{rows, place}} {}

  /// Keeps the rows for which `predicate` holds.
  template <class Predicate>
  [[nodiscard]] auto where(Predicate predicate) const {
    return followed_by<detail::where_recipe>(predicate);
  }

  /// Replaces the columns by what `selector` returns: a value, or a `std::tuple` of them.
  template <class Selector>
  [[nodiscard]] auto select(Selector selector) const {
    return followed_by<detail::select_recipe>(selector);
  }

  /// Runs the whole pipeline on `target`, or not at all.
  [[nodiscard]] pipeline on(device target) const {
    pipeline placed = *this;
    placed.query_.bound.place = detail::placement(target);
    return placed;
  }

  /// Applies `fast_math` or `unchecked` to the whole pipeline.
  template <bool FastMath, bool Unchecked>
  [[nodiscard]] auto with(options<FastMath, Unchecked> more) const {
    return pipeline<Recipe, decltype(Options{} | more)>(query_);
  }

  /// Each of these runs the aggregate of the same name.
  template <class Selector = detail::only_column>
  [[nodiscard]] auto sum(Selector selector = {}) const {
    return run(weft::sum(std::move(selector)));
  }
  template <class Predicate = detail::every_row>
  [[nodiscard]] std::size_t count(Predicate predicate = {}) const {
    return run(weft::count(std::move(predicate)));
  }
  template <class Selector = detail::only_column>
  [[nodiscard]] auto min(Selector selector = {}) const {
    return run(weft::min(std::move(selector)));
  }
  template <class Selector = detail::only_column>
  [[nodiscard]] auto max(Selector selector = {}) const {
    return run(weft::max(std::move(selector)));
  }
  template <class Selector = detail::only_column>
  [[nodiscard]] std::optional<double> average(Selector selector = {}) const {
    return run(weft::average(std::move(selector)));
  }
  template <class Predicate>
  [[nodiscard]] bool any(Predicate predicate) const {
    return run(weft::any(std::move(predicate)));
  }
  template <class Predicate>
  [[nodiscard]] bool all(Predicate predicate) const {
    return run(weft::all(std::move(predicate)));
  }
  template <element Total, class Operation, class Selector = detail::only_column>
  [[nodiscard]] Total reduce(Total identity, Operation operation, Selector selector = {}) const {
    return run(weft::reduce(identity, std::move(operation), std::move(selector)));
  }

  /// The results of several aggregates, as a `std::tuple`, from one pass.
  template <detail::aggregate First, detail::aggregate... Rest>
  [[nodiscard]] auto aggregate(First first, Rest... rest) const {
    return detail::aggregation_of<Recipe, Options, true, First, Rest...>::run(query_, first, rest...);
  }

  /// The rows in order: a vector of elements, or of tuples if there are several columns.
  [[nodiscard]] auto to_vector() const { return detail::storing<Recipe, Options>::to_vector(query_); }

  /// The rows in order, left on the device: a buffer, or a tuple of one for each column.
  [[nodiscard]] auto to_buffer() const { return detail::storing<Recipe, Options>::to_buffer(query_); }

  /// Stores one column at the start of each of `arrays`, leaves the rest untouched, and gives the number of rows.
  /// Throws, with nothing changed, if one is too short, or overlaps an input other than row for row.
  template <detail::array_like... Arrays>
  std::size_t into(Arrays&&... arrays) const {  // NOLINT(modernize-use-nodiscard): the number is often known
    const auto targets = weft::into(std::forward<Arrays>(arrays)...);
    return storing_as<detail::element_of<Arrays>...>::into(query_, targets.arrays);
  }

  /// Binds aggregates without running them. The result is the one's own, or a tuple of several.
  template <detail::aggregate First, detail::aggregate... Rest>
  [[nodiscard]] auto plan(First first, Rest... rest) const {
    return detail::aggregation_of<Recipe, Options, (sizeof...(Rest) > 0), First, Rest...>::make_plan(query_, first,
                                                                                                     rest...);
  }

  /// Binds `weft::into(arrays...)` without running it.
  template <element... Targets>
  [[nodiscard]] weft::plan<std::size_t> plan(const detail::outputs<Targets...>& targets) const {
    return storing_as<Targets...>::make_plan(query_, targets.arrays);
  }

 private:
  friend detail::pipeline_access;

  template <class... Targets>
  using storing_as = detail::storing<Recipe, Options, detail::expr::type_list<Targets...>>;

  /// This is when a stage's function runs and its captures are read.
  template <template <class, class> class Stage, class Function>
  auto followed_by(Function& function) const {
    using trace = detail::expr::trace<Function, typename Recipe::columns>;
    pipeline<Stage<Recipe, trace>, Options> next(query_.bound.rows, query_.bound.place);
    detail::expr::collector out = detail::pipeline_access::query_of(next).bound.start();
    query_.bound.collect(out);
    trace::collect(function, out);
    return next;
  }

  template <detail::aggregate Aggregator>
  [[nodiscard]] auto run(Aggregator aggregator) const {
    return detail::aggregation_of<Recipe, Options, false, Aggregator>::run(query_, aggregator);
  }

  detail::query<Recipe> query_;
};
}  // namespace weft::inline WEFT_BUILD
