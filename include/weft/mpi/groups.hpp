// Groups across ranks. Each key's entries meet on one rank, which its hash picks, and are merged there in the order of
// the ranks. Only the merged groups go to all, so no rank holds every rank's.
#pragma once

#include <weft/mpi/entries.hpp>
#include <weft/mpi/trade.hpp>
#include <weft/query/into.hpp>

namespace weft::detail::collective::inline WEFT_BUILD {
/// The rows of `groups`, one after another, in `count` parts by their keys.
inline parcels dealt(const relation& groups, std::size_t key_words, std::size_t count) {
  const std::vector<bits*> columns = host::columns_of(groups);
  parcels parts(count);
  for (std::vector<bits>& each : parts)
    each.reserve(std::min(groups.rows, (groups.rows + groups.rows / 8) / count) * columns.size());
  for (std::uint64_t row = 0; row < groups.rows; ++row) {
    bits hash = 0;
    for (std::size_t k = 0; k < key_words; ++k) hash = mixed(hash, columns[k][row]);
    std::vector<bits>& part = parts[hash % count];
    for (const bits* column : columns) part.push_back(column[row]);
  }
  return parts;
}

/// Merges entries on the host.
class merger {
 public:
  /// `arrays` and `scalars` are those of the monoid's table.
  merger(std::size_t key_words, const host::monoid_loops& loops, const ir::monoid& monoid, const bits* scalars,
         const array_ref* arrays)
      : key_words_(key_words), loops_(loops), from_{scalars, nullptr, arrays_} {
    // The rows themselves stay on their device.
    for (const ir::instruction& each : monoid.merge) {
      if (each.op != opcode::gather) continue;
      const array_ref& array = arrays[each.immediate];
      if (array.backing != nullptr) array.backing->to_host();
      arrays_[each.immediate] = array.size != 0 ? array.data : &nothing;
    }
  }
  merger(const merger&) = delete;
  merger& operator=(const merger&) = delete;

  /// One entry for each key of `parts`, in order. It empties them.
  [[nodiscard]] relation merged(parcels& parts) const {
    const ieee_mode mode;
    host::monoid_context context{from_};
    relation groups = host::merged_groups(std::exchange(parts, {}), key_words_, loops_, context);
    context.raise_fault();
    return groups;
  }

  /// `groups`, and an empty one for each other key below `size`.
  [[nodiscard]] relation spread(const relation& groups, std::uint64_t size) const {
    host::monoid_context context{from_};
    std::vector<bits> none(1 + loops_.words);
    loops_.start(context, &none[1]);
    relation all = host::new_relation(size, none.size());
    const std::vector<bits*> inputs = host::columns_of(groups), outputs = host::columns_of(all);
    for (std::size_t k = 0; k < none.size(); ++k) {
      for (std::uint64_t key = 0; key < size; ++key) outputs[k][key] = k == 0 ? key : none[k];
      for (std::uint64_t group = 0; group < groups.rows; ++group) outputs[k][inputs[0][group]] = inputs[k][group];
    }
    return all;
  }

 private:
  static constexpr bits nothing = 0;

  std::size_t key_words_;
  host::monoid_loops loops_;
  const void* arrays_[ir::most_arrays] = {};
  cpu::sources from_;
};

/// Sends each part to its rank, merges what comes, and gives what every rank has merged.
inline parcels traded_groups(const team& ranks, const merger& merging, parcels parts) {
  parts = trade(ranks, [&](std::size_t rank) { return std::span(parts[rank]); });
  ranks.step(signature("merge"), [&] { parts = dealt(merging.merged(parts), 0, 1); });
  return trade(ranks, [&](std::size_t /*rank*/) { return std::span(parts[0]); });
}

/// Gives what `finish` makes of the pipeline of all the ranks' groups. `keyed` has the arguments of `Before` and of
/// `Key`. `size` is the number of groups, if the key numbers them.
template <class Options, class Before, class Key, aggregate... Aggregators>
auto groups_across(const team& ranks, const auto& keyed, std::uint64_t size, const auto& finish,
                   Aggregators&... aggregators) {
  using columns = typename Before::columns;
  using entry = entries<Before, Key, bound_aggregate<Aggregators, columns>...>;
  using local = typename entry::local;
  using sums = typename entry::sums;
  using monoid = typename sums::template monoid<Options>;
  using groups = pipeline<typename entry::merged, Options>;
  static constexpr host::monoid_loops loops{entry::width - sums::key_words, monoid::loops::start,
                                            entry::template merge<monoid>};

  signature what("group_by");
  what.add(sums::code);
  what.add(ir::frozen<storing<local, Options>>::view);
  what.add(numbering_key<Key> ? size : all_rows);
  what.add_aggregates<bound_aggregate<Aggregators, columns>...>();

  std::optional<bound_job> work;
  std::optional<merger> merging;
  parcels parts;
  ranks.step(what, [&] {
    work = storing<local, Options>::bind(extended<local>(keyed, {}, aggregate_arguments<columns>(aggregators)...), {});
    what.add_merging_arguments(sums::code, work->scalars.data());
    relation own{0, std::vector(entry::width, borrowed_array(nullptr, 0, sizeof(bits)))};
    new_arrays output(own.columns);
    own.rows = store(*work, output);
    if (numbering_key<Key> && own.rows != 0)
      check_dense_key(host::columns_of(own)[0][own.rows - 1], leaf_scalars<typename entry::keys>[0], size);
    parts = dealt(own, sums::key_words, ranks.size());
    merging.emplace(sums::key_words, loops, monoid::described, work->scalars.data(),
                    work->arrays.data() + local::own.arrays);
  });
  parts = traded_groups(ranks, *merging, std::move(parts));

  std::optional<decltype(finish(std::declval<groups>()))> result;
  ranks.step(signature("finish"), [&] {
    relation all = merging->merged(parts);  // which only sorts, as no key is there twice
    if constexpr (numbering_key<Key>) all = merging->spread(all, size);
    query<typename entry::merged> rows{{all.rows, keyed.bound.place}};
    adopt(rows.bound.start(), all);
    result.emplace(finish(groups(rows)));
  });
  return *std::move(result);
}
}  // namespace weft::detail::collective::inline WEFT_BUILD
