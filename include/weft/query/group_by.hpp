#pragma once

#include <weft/host/group.hpp>
#include <weft/query/summary.hpp>

namespace weft::detail {
template <bool IsInteger>
constexpr void require_dense_key() {
  static_assert(IsInteger, "With a number of groups, the key is one integer or enum; write weft::cast<int>(key).");
}

/// A key that is the number of its group.
template <class Trace>
struct dense_key {
  using trace = Trace;
  using given = typename Trace::types::first;
  static constexpr bool fits = Trace::types::size == 1 && element<given> && !std::floating_point<given>;
  static_assert((require_dense_key<fits>(), true));
  using type = std::conditional_t<fits, given, int>;
  static constexpr expr::census holds = Trace::holds;

  static constexpr void pack(expr::lowering& state, const ir::value* columns, ir::key_packer& packer) {
    packer.words.push_back(ir::cast(scalar::u64, Trace::lower(state, columns)[0]));
  }
};

inline void check_dense_key(bits key, scalar type, std::uint64_t groups) {
  if (key >= groups)
    fail("the key ", is_signed(type) ? concat(static_cast<std::int64_t>(key)) : concat(key), " is out of bounds for ",
         groups, " groups");
}

/// The type of each scalar in a list of columns.
template <class Columns>
inline constexpr auto leaf_scalars =
    std::apply([](auto... leaves) { return std::array{scalar_of<decltype(leaves)>...}; }, typename Columns::leaves{});

/// Puts in `columns` the keys that are packed in `words`.
template <class Keys>
constexpr void unpack_keys(const ir::value* words, ir::value* columns) {
  for (const scalar* type = leaf_scalars<Keys>.data(); const auto [word, shift] : ir::key_places(leaf_scalars<Keys>))
    *columns++ = ir::key_from(*type++, words[word] >> shift);
}

struct pipeline_access;

inline namespace WEFT_BUILD {
inline relation grouped_states(passes& run, const feed& inputs, std::size_t words, const ir::monoid& monoid,
                               const host::monoid_loops& loops, std::uint64_t most = all_rows) {
  if (run.runs_on_cpu()) return host::group(inputs, run.place, words, loops);
  const relation rows = run.rows_of(inputs, all_rows, true);
  return run.operate(
      rows, {"groups", std::min(most, rows.rows), words + monoid.words, "at most "},
      [&](operators& device) { return device.group(rows, words, {monoid, inputs.scalars, inputs.arrays}); }, nullptr);
}

/// The states of the groups with the keys below `size`.
inline relation dense_states(passes& run, const feed& inputs, std::uint64_t size, scalar key, const ir::monoid& monoid,
                             const host::monoid_loops& loops) {
  const relation groups = grouped_states(run, inputs, 1, monoid, loops, std::max<std::uint64_t>(size, 1));
  if (groups.rows != 0 && !run.is_rehearsal()) {
    const bits last = run.runs_on_cpu() ? host::columns_of(groups)[0][groups.rows - 1]
                                        : run.device()->word_at(groups.columns[0], groups.rows - 1);
    check_dense_key(last, key, size);
  }
  return run.operate(
      {size, {}}, {"adds the empty groups", size, monoid.words, {}, sizeof(bits), passes::bytes_of(groups)},
      [&](operators& device) { return device.spread(groups, size, {monoid, inputs.scalars, inputs.arrays}); },
      [&] { return host::spread(inputs, groups, size, loops); });
}

template <class Monoid>
inline constexpr host::monoid_loops grouping_loops{Monoid::words, Monoid::loops::start, Monoid::loops::merge,
                                                   Monoid::loops::add, Monoid::loops::settle};

/// The base of a recipe whose own arrays are the words of the keys, and of the states.
template <class Before, class Key, class... Bound>
struct states_recipe : operator_recipe<Before,
                                       expr::census{.arrays = summary<Before, Key, Bound...>::key_words +
                                                              summary<Before, Key, Bound...>::words},
                                       summary<Before, Key, Bound...>::lambdas> {
  using sums = summary<Before, Key, Bound...>;

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t /*wanted*/) {
    using monoid = typename sums::template monoid<Options>;
    rows = states_recipe::template rows_before<Options>(run, at, rows);
    const feed inputs = sums::template inputs<Options>(at.after(states_recipe::own), rows);
    return adopt(at, grouped_states(run, inputs, sums::key_words, monoid::described, grouping_loops<monoid>));
  }
};

template <class Before, class Key, class... Bound>
struct group_recipe : states_recipe<Before, Key, Bound...> {
  using sums = summary<Before, Key, Bound...>;
  using keys = typename Key::trace::types;
  using columns = expr::concatenated<keys, typename Bound::columns...>;

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    flow<columns::width> rows{state.into.constant(true), {}};
    std::array<ir::value, sums::key_words> words{};
    for (ir::value& each : words) each = state.next_column(scalar::u64);
    unpack_keys<keys>(words.data(), rows.columns.data());
    sums::finish(state, rows.columns.data() + keys::width);
    return rows;
  }
};

/// Its own arguments are the number of groups, and the words of their states. With no key, all rows are one group.
template <class Before, class Key, class... Bound>
struct dense_group_recipe
    : operator_recipe<Before, expr::census{.scalars = 1, .arrays = summary<Before, Key, Bound...>::words},
                      summary<Before, Key, Bound...>::lambdas> {
  using sums = summary<Before, Key, Bound...>;
  using key_type = typename Key::type;
  using columns = expr::concatenated<expr::type_list<key_type>, typename Bound::columns...>;

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    ++state.scalars;
    flow<columns::width> rows{state.into.constant(true), {ir::cast(scalar_of<key_type>, state.current_row())}};
    sums::finish(state, rows.columns.data() + 1);
    return rows;
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t /*wanted*/) {
    using monoid = typename sums::template monoid<Options>;
    rows = dense_group_recipe::template rows_before<Options>(run, at, rows);
    const feed inputs = sums::template inputs<Options>(at.after(dense_group_recipe::own), rows);
    return adopt(
        at, dense_states(run, inputs, at.scalars[0], scalar_of<key_type>, monoid::described, grouping_loops<monoid>));
  }
};

/// Rows with their key, which only `aggregate` can follow.
template <class Before, class Key, class Options>
class [[nodiscard]] grouping {
 public:
  template <class Function>
  grouping(const query<Before>& source, Function& function, std::uint64_t groups = 0)
      : query_(extended<keyed, expr::census{}>(source, {}, arguments_of<typename Key::trace>(function))),
        groups_(groups) {
    if constexpr (is_dense)
      if (last_of(groups) > highest(scalar_of<typename Key::type>))
        fail("a key of ", described<typename Key::type>::type.name, " cannot number ", groups, " groups");
  }

  /// A row for each group, in the order of the keys: the key's columns, and then each aggregate's as a plain value.
  template <detail::aggregate... Aggregators>
  [[nodiscard]] auto aggregate(Aggregators... aggregators) const {
    using columns = typename Before::columns;
    if constexpr (is_dense)
      return as_pipeline_with<Options>(
          extended<dense_group_recipe<Before, Key, bound_aggregate<Aggregators, columns>...>>(
              query_, {groups_}, aggregate_arguments<columns>(aggregators)...));
    else
      return as_pipeline_with<Options>(extended<group_recipe<Before, Key, bound_aggregate<Aggregators, columns>...>>(
          query_, {}, aggregate_arguments<columns>(aggregators)...));
  }

 private:
  friend pipeline_access;
  static constexpr bool is_dense = requires { typename Key::type; };

  struct keyed {
    static constexpr expr::census holds = Before::holds + Key::holds;
  };

  query<keyed> query_;
  std::uint64_t groups_;
};
}  // namespace WEFT_BUILD
}  // namespace weft::detail
