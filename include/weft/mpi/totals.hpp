// The terminals across ranks that give one answer.
#pragma once

#include <weft/mpi/groups.hpp>
#include <weft/query/pipeline.hpp>

namespace weft::detail::collective::inline WEFT_BUILD {
/// Runs a table of aggregates on every rank, and merges their results as a device merges those of its groups. The
/// caller holds an `ieee_mode`.
void merge_results(const team& ranks, signature what, ir::table_view recorded, const auto& bind, bits* results) {
  what.add(recorded);
  const std::size_t halting = ir::halting_position(recorded);
  std::optional<bound_job> work;
  const auto run = [&] {
    what.add_merging_arguments(recorded, (work = bind())->scalars.data());
    execute(*work, results);
  };
  if (halting != ir::fault_position) {
    const auto found = ranks.find(what, search::forward, [&] { return run(), results[halting] != ir::no_row; });
    results[halting] = found ? 0 : ir::no_row;
    return;
  }

  std::vector<bits> sets;
  std::size_t words = 0;
  ranks.step(what, [&] {
    run();
    words = ir::result_count(work->what->code);
    what.add(words);  // `unchecked` has fewer
    sets.resize(words * ranks.size());
  });
  results[ir::fault_position] = ir::no_row;
  const int count = static_cast<int>(words);
  check(MPI_Allgather(results, count, MPI_UINT64_T, sets.data(), count, MPI_UINT64_T, ranks.handle()));
  ranks.step(signature("merge"), [&] {
    work->what->merge(host_frame(work->view(), host_frame::for_merging{}), sets.data(), ranks.size());
    if (sets[ir::fault_position] != ir::no_row) monoid_fault();
  });
  std::copy_n(sets.begin(), words, results);
}

/// As `aggregation::run`.
template <class Options, bool Several, class Recipe, aggregate... Aggregators>
auto aggregate_across(const team& ranks, const query<Recipe>& source, Aggregators&... aggregators) {
  using local = aggregation_of<Recipe, Options, Several, Aggregators...>;
  if constexpr ((bound_aggregate<Aggregators, typename Recipe::columns>::fits_one_pass && ...)) {
    signature what("aggregate");
    what.add_aggregates<bound_aggregate<Aggregators, typename Recipe::columns>...>();
    bits results[ir::most_results] = {};
    const ieee_mode mode;
    merge_results(ranks, what, ir::frozen<local>::view, [&] { return local::job_of(source, aggregators...); }, results);
    auto values = local::read(results);
    mode.settle(values);
    return values;
  } else {
    auto counter = weft::count();
    const auto read = [](const auto& group) { return local::read(group.on(device("cpu")).to_vector()[0]); };
    return groups_across<Options, Recipe, no_key<true>>(ranks, source, 1, read, counter, aggregators...);
  }
}

template <class Recipe, class Options>
ir::table_view table_of(const pipeline<Recipe, Options>& /*rows*/) {
  return ir::frozen<storing<Recipe, Options>>::view;
}

/// What `selector` gives for the first row of the first rank to have one, in that `order`.
template <class Selector>
auto first_across(const team& ranks, search order, const auto& rows, Selector& selector) {
  using row = typename decltype(rows.first(std::move(selector)))::value_type;
  static_assert(std::is_trivially_copy_constructible_v<row> && std::is_trivially_destructible_v<row>);
  signature what(order == search::forward ? "first" : "last");
  row value{};
  const std::optional<int> owner = ranks.find(what, order, [&] {
    const auto first = rows.take(1).select(std::move(selector));
    what.add(table_of(first));
    what.add(sizeof(row));
    const auto found = first.to_vector();
    if (!found.empty()) value = found[0];
    return !found.empty();
  });
  if (owner) ranks.broadcast(&value, sizeof(value), *owner);
  return owner ? std::optional(value) : std::nullopt;
}
}  // namespace weft::detail::collective::inline WEFT_BUILD
