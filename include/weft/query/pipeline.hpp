#pragma once

#include <weft/query/aggregation.hpp>
#include <weft/query/as.hpp>
#include <weft/query/average.hpp>
#include <weft/query/concat.hpp>
#include <weft/query/contains.hpp>
#include <weft/query/count.hpp>
#include <weft/query/distinct.hpp>
#include <weft/query/enumerate.hpp>
#include <weft/query/exact.hpp>
#include <weft/query/extrema.hpp>
#include <weft/query/group_by.hpp>
#include <weft/query/into.hpp>
#include <weft/query/join.hpp>
#include <weft/query/lag.hpp>
#include <weft/query/options.hpp>
#include <weft/query/order_by.hpp>
#include <weft/query/picks.hpp>
#include <weft/query/quantifiers.hpp>
#include <weft/query/reduce.hpp>
#include <weft/query/reverse.hpp>
#include <weft/query/scan.hpp>
#include <weft/query/select.hpp>
#include <weft/query/sum.hpp>
#include <weft/query/take.hpp>
#include <weft/query/variance.hpp>
#include <weft/query/where.hpp>
#include <weft/query/window.hpp>

namespace weft::detail {
/// Reaches into a pipeline, for the sources that are built from one.
struct pipeline_access {
  static auto& query_of(auto&& pipeline) { return pipeline.query_; }
};
}  // namespace weft::detail

namespace weft::inline WEFT_BUILD {
/// Rows that have not been computed yet. It is a value: a stage gives a new pipeline, and a terminal can run it any
/// number of times. Each lambda takes one `auto` parameter for each column. A terminal makes its passes, waits,
/// and throws `weft::error` for a fault, a bad output or a device that fails.
template <class Recipe, class Options = detail::options<false, false>>
class [[nodiscard]] pipeline {
  using columns = typename Recipe::columns;
  using compact = detail::compacted_recipe<Recipe>;
  static constexpr detail::expr::census none{};

  template <class Function>
  using trace = detail::expr::trace<Function, columns>;

  /// An option holds for two pipelines together only if both have it.
  template <class Other>
  using shared = detail::options<Options::fast_math && Other::fast_math, Options::unchecked && Other::unchecked>;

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

  /// Makes the columns the listed fields of one record, in order.
  template <record Record>
  [[nodiscard]] auto as() const {
    return with_rows(detail::extended<detail::as_recipe<Recipe, Record>, none>(query_, {}));
  }

  /// Puts each row's number, an `int64_t` from 0, before its columns.
  [[nodiscard]] auto enumerate() const {
    return with_rows(detail::extended<detail::enumerate_recipe<compact>, none>(detail::compacted(query_), {}));
  }

  /// Keeps the first `count` rows. Those after them cannot fault. Throws if it is negative, as `skip` does.
  template <detail::length Count>
  [[nodiscard]] auto take(Count count) const {
    return counted<detail::take_recipe<compact>>("take", count);
  }

  /// Drops the first `count` rows.
  template <detail::length Count>
  [[nodiscard]] auto skip(Count count) const {
    return counted<detail::skip_recipe<compact>>("skip", count);
  }

  /// Keeps the rows before the first for which `predicate` fails.
  template <class Predicate>
  [[nodiscard]] auto take_while(Predicate predicate) const {
    return traced<detail::take_while_recipe<Recipe, trace<Predicate>>>(predicate);
  }

  /// Drops the rows before the first for which `predicate` fails.
  template <class Predicate>
  [[nodiscard]] auto skip_while(Predicate predicate) const {
    return traced<detail::skip_while_recipe<Recipe, trace<Predicate>>>(predicate);
  }

  /// The rows from the last to the first.
  [[nodiscard]] auto reverse() const { return with_rows(detail::extended<detail::reverse_recipe<Recipe>>(query_, {})); }

  /// These rows and then those of `other`, which has the same column types. Throws if it is placed on another device.
  template <class Other, class OtherOptions>
  [[nodiscard]] auto concat(const pipeline<Other, OtherOptions>& other) const {
    return detail::as_pipeline_with<shared<OtherOptions>>(
        detail::concatenated(query_, detail::pipeline_access::query_of(other)));
  }

  /// Puts after each row's columns those of the row `distance` before it or, if there is none, `defaults` or zeros.
  template <detail::length Distance, detail::storable... Defaults>
  [[nodiscard]] auto lag(Distance distance, const Defaults&... defaults) const {
    return counted<detail::lag_recipe<compact>>("lag", distance, detail::fill<columns>::arguments(defaults...));
  }

  /// Keeps the first row that has each `key`, which by default is the whole row.
  template <class Key = detail::whole_row>
  [[nodiscard]] auto distinct(Key key = {}) const {
    return traced<detail::distinct_recipe<Recipe, detail::key<trace<Key>>>>(key);
  }

  /// Sorts by `key`, which by default is the whole row. Rows that tie keep their order, and NaN is last.
  template <class Key = detail::whole_row>
  [[nodiscard]] auto order_by(Key key = {}) const {
    return with_rows(detail::ordered<detail::direction::ascending>(query_, key));
  }
  /// The same from the greatest key down. NaN is still last.
  template <class Key = detail::whole_row>
  [[nodiscard]] auto order_by_descending(Key key = {}) const {
    return with_rows(detail::ordered<detail::direction::descending>(query_, key));
  }

  /// Sorts the rows that tie in the `order_by` just before.
  template <class Key>
  [[nodiscard]] auto then_by(Key key) const {
    return with_rows(detail::ordered_further<detail::direction::ascending>(query_, key));
  }
  template <class Key>
  [[nodiscard]] auto then_by_descending(Key key) const {
    return with_rows(detail::ordered_further<detail::direction::descending>(query_, key));
  }

  /// Groups the rows by `key`. Follow it with `aggregate(aggregates...)`.
  template <class Key>
  [[nodiscard]] auto group_by(Key key) const {
    return detail::grouping<Recipe, detail::key<trace<Key>>, Options>(query_, key);
  }

  /// Makes a group, empty or not, for each key from 0 to below `groups`. Any other key makes the terminal throw.
  template <class Key, detail::length Groups>
  [[nodiscard]] auto group_by(Key key, Groups groups) const {
    return detail::grouping<Recipe, detail::dense_key<trace<Key>>, Options>(query_, key,
                                                                            detail::checked_length("group_by", groups));
  }

  /// A row for each pair of one of these and one of `right` whose keys are equal: these columns, and then those.
  template <class Right, class RightOptions, class Key, class RightKey>
  [[nodiscard]] auto join(const pipeline<Right, RightOptions>& right, Key key, RightKey right_key) const {
    return joined<detail::join_kind::inner>(right, key, right_key);
  }

  /// As `join`, but a row with no match is kept too, beside `defaults` or zeros.
  template <class Right, class RightOptions, class Key, class RightKey, detail::storable... Defaults>
  [[nodiscard]] auto left_join(const pipeline<Right, RightOptions>& right, Key key, RightKey right_key,
                               const Defaults&... defaults) const {
    return joined<detail::join_kind::left>(right, key, right_key, defaults...);
  }

  /// Keeps the rows that have a match in `right`, once each.
  template <class Right, class RightOptions, class Key, class RightKey>
  [[nodiscard]] auto semi_join(const pipeline<Right, RightOptions>& right, Key key, RightKey right_key) const {
    return joined<detail::join_kind::semi>(right, key, right_key);
  }

  /// Keeps the rows that have no match in `right`.
  template <class Right, class RightOptions, class Key, class RightKey>
  [[nodiscard]] auto anti_join(const pipeline<Right, RightOptions>& right, Key key, RightKey right_key) const {
    return joined<detail::join_kind::anti>(right, key, right_key);
  }

  /// The sums of the one column up to each row, with that row or without it, in the type that `sum` gives.
  [[nodiscard]] auto inclusive_scan() const { return with_rows(detail::scanned<true>(query_)); }
  [[nodiscard]] auto exclusive_scan() const { return with_rows(detail::scanned<false>(query_)); }

  /// The same by an associative `operation`, in the type of its `identity`.
  template <element Total, class Operation>
  [[nodiscard]] auto inclusive_scan(Total identity, Operation operation) const {
    return with_rows(detail::scanned<true>(query_, weft::reduce(identity, std::move(operation))));
  }
  template <element Total, class Operation>
  [[nodiscard]] auto exclusive_scan(Total identity, Operation operation) const {
    return with_rows(detail::scanned<false>(query_, weft::reduce(identity, std::move(operation))));
  }

  /// A row for each `length` neighbouring rows, with each aggregate of them as a plain value. Throws unless it is
  /// positive.
  template <detail::length Length, detail::aggregate First, detail::aggregate... Rest>
  [[nodiscard]] auto window(Length length, First first, Rest... rest) const {
    return with_rows(detail::windowed(query_, detail::checked_length("window", length), first, rest...));
  }

  /// Runs the whole pipeline on `target`, or not at all.
  [[nodiscard]] pipeline on(device target) const {
    pipeline placed = *this;
    placed.query_.bound.place = detail::placement(target);
    return placed;
  }

  /// Applies `fast_math` or `unchecked` to the whole pipeline.
  template <bool FastMath, bool Unchecked>
  [[nodiscard]] auto with(detail::options<FastMath, Unchecked> more) const {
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

  template <std::size_t Correction, class Selector = detail::only_column>
  [[nodiscard]] std::optional<double> variance(detail::variance_kind<Correction> of, Selector selector = {}) const {
    return run(weft::variance(of, std::move(selector)));
  }
  template <class Selector = detail::whole_row>
  [[nodiscard]] auto first(Selector selector = {}) const {
    return only_row(take(1).select(std::move(selector)));
  }
  template <class Selector = detail::whole_row>
  [[nodiscard]] auto last(Selector selector = {}) const {
    return reverse().first(std::move(selector));
  }
  template <class Key, class Selector = detail::whole_row>
  [[nodiscard]] auto min_by(Key key, Selector selector = {}) const {
    return run(weft::min_by(std::move(key), std::move(selector)));
  }
  template <class Key, class Selector = detail::whole_row>
  [[nodiscard]] auto max_by(Key key, Selector selector = {}) const {
    return run(weft::max_by(std::move(key), std::move(selector)));
  }

  /// The sum of the one column, or of what `selector` gives, rounded only once.
  template <class Selector = detail::only_column>
  [[nodiscard]] auto sum(detail::exact_tag /*exact*/, Selector selector = {}) const {
    using types = typename trace<Selector>::types;
    if constexpr (types::size > 1 || !std::floating_point<typename types::first>) return sum(std::move(selector));
    else return detail::exact_sum<Options>(detail::pipeline_access::query_of(select(std::move(selector))));
  }

  /// Whether some row is equal to `values`, one for each column. It stops at the first.
  template <detail::storable... Values>
  [[nodiscard]] bool contains(const Values&... values) const {
    return any(detail::is_row<Values...>{{values...}});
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
    return storing_as<detail::stored_item<Arrays>...>::into(query_, targets.arrays);
  }

  /// Binds aggregates without running them. The result is the one's own, or a tuple of several.
  template <detail::aggregate First, detail::aggregate... Rest>
  [[nodiscard]] auto plan(First first, Rest... rest) const {
    return detail::aggregation_of<Recipe, Options, (sizeof...(Rest) > 0), First, Rest...>::make_plan(query_, first,
                                                                                                     rest...);
  }

  /// Binds `weft::into(arrays...)` without running it.
  template <detail::storable... Targets>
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
    pipeline<Stage<Recipe, trace<Function>>, Options> next(query_.bound.rows, query_.bound.place);
    detail::expr::collector out = detail::pipeline_access::query_of(next).bound.start();
    query_.bound.collect(out);
    trace<Function>::collect(function, out);
    return next;
  }

  static auto with_rows(const auto& rows) { return detail::as_pipeline_with<Options>(rows); }

  template <class Next, class Function>
  [[nodiscard]] auto traced(Function& function) const {
    return with_rows(detail::extended<Next>(query_, {}, detail::arguments_of<trace<Function>>(function)));
  }

  /// An operator that counts rows, and so needs those of a filter numbered first.
  template <class Next>
  [[nodiscard]] auto counted(const char* name, auto count, const auto&... parts) const {
    return with_rows(
        detail::extended<Next>(detail::compacted(query_), {detail::checked_length(name, count)}, parts...));
  }

  template <detail::join_kind Kind, class Right, class RightOptions>
  [[nodiscard]] auto joined(const pipeline<Right, RightOptions>& right, auto&... rest) const {
    return detail::as_pipeline_with<shared<RightOptions>>(
        detail::joined_with<Kind>(query_, detail::pipeline_access::query_of(right), rest...));
  }

  static auto only_row(const auto& rows) {
    const auto all = rows.to_vector();
    return all.empty() ? std::nullopt : std::optional<typename decltype(all)::value_type>(all[0]);
  }

  template <detail::aggregate Aggregator>
  [[nodiscard]] auto run(Aggregator aggregator) const {
    return detail::aggregation_of<Recipe, Options, false, Aggregator>::run(query_, aggregator);
  }

  detail::query<Recipe> query_;
};
}  // namespace weft::inline WEFT_BUILD
