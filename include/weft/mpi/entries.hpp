// A group as it goes between ranks. Its entry is the words of its key, those of its state, and then the values that
// `first`, `min_by` and their like have picked: a state has only the number of that row, which another rank cannot
// read.
#pragma once

#include <weft/query/group_by.hpp>
#include <weft/query/picks.hpp>

namespace weft::detail::collective {
/// Which of two ranks' rows an aggregate picks.
enum class preference : std::uint8_t { none, earlier, later, lesser_key };

template <class Bound>
inline constexpr preference preference_of = preference::none;

template <class Key, direction Way, class Selector, class Columns>
inline constexpr preference preference_of<bound_aggregate<picker<Key, Way, Selector>, Columns>> =
    !std::same_as<Key, by_position> ? preference::lesser_key
    : Way == direction::ascending   ? preference::earlier
                                    : preference::later;

struct picked_value {
  std::size_t column = 0;  ///< among the scalars of a group's row
  preference prefers = preference::none;
  std::size_t key_word = 0;  ///< where the state has the code of the key that it was picked by
};

/// The first word of the state behind a table's result.
constexpr std::size_t word_of_result(ir::table_view code, bits position) {
  for (const ir::instruction& each : code)
    if (each.op == opcode::result && each.immediate == position) return ir::words_before(code, each.operands[0]);
  return 0;
}

/// A key that is the number of its group.
template <class Key>
concept numbering_key = requires { typename Key::type; };

template <class Key>
struct key_columns {
  using type = typename Key::trace::types;
};
template <numbering_key Key>
struct key_columns<Key> {
  using type = expr::type_list<typename Key::type>;
};

template <std::size_t... Is>
expr::type_list<decltype(bits{Is})...> word_list(std::index_sequence<Is...>);

inline namespace WEFT_BUILD {
template <class Before, class Key, class... Bound>
struct entries {
  using sums = summary<Before, Key, Bound...>;
  using keys = typename key_columns<Key>::type;
  using row = expr::concatenated<keys, typename Bound::columns...>;

  static constexpr auto picked = [] {
    std::array<picked_value, (0 + ... + (preference_of<Bound> != preference::none ? Bound::columns::width : 0))> all{};
    std::size_t next = 0, column = keys::width, position = 1;
    [[maybe_unused]] const auto add = [&](preference prefers, std::size_t width, std::size_t results) {
      for (std::size_t k = 0; k < width && prefers != preference::none; ++k)
        all[next++] = {column + k, prefers, word_of_result(sums::code, position)};
      column += width, position += results;
    };
    (add(preference_of<Bound>, Bound::columns::width, Bound::size), ...);
    return all;
  }();

  static constexpr std::size_t first_picked = sums::key_words + sums::words, width = first_picked + picked.size();
  static_assert(width <= ir::most_outputs,
                "A group takes at most 64 words between ranks; split its aggregates in two.");

  /// The recipe of a rank's own entries, a column for each word.
  struct local : states_recipe<Before, Key, Bound...> {
    using columns = decltype(word_list(std::make_index_sequence<width>{}));

    static constexpr flow<width> lower(expr::lowering& state) {
      flow<width> rows{state.into.constant(true), {}};
      const expr::census states = state.position() + expr::census{.arrays = sums::key_words};
      for (std::size_t k = 0; k < first_picked; ++k) rows.columns[k] = state.next_column(scalar::u64);
      state.seek(states);
      std::array<ir::value, row::width> values{};
      sums::finish(state, values.data() + keys::width);
      for (std::size_t k = first_picked; const picked_value& each : picked)
        rows.columns[k++] = ir::to_word(ir::stored(ir::cast(leaf_scalars<row>[each.column], values[each.column])));
      return rows;
    }
  };

  /// The recipe of the groups' rows. Its arrays are the words of their entries.
  struct merged {
    using columns = row;
    static constexpr expr::census holds{.arrays = width};
    static constexpr bool filtered = false, staged = false, moves_rows = false;

    static constexpr flow<row::width> lower(expr::lowering& state) {
      flow<row::width> rows{state.into.constant(true), {}};
      std::array<ir::value, width> words{};
      for (ir::value& each : words) each = state.next_column(scalar::u64);
      if constexpr (numbering_key<Key>) rows.columns[0] = ir::cast(leaf_scalars<keys>[0], words[0]);
      else unpack_keys<keys>(words.data(), rows.columns.data());

      const std::vector<ir::value> results = ir::results_from(sums::code, words.data() + sums::key_words);
      [[maybe_unused]] const ir::value* next = results.data() + 1;  // after the count of the rows
      [[maybe_unused]] ir::value* values = rows.columns.data() + keys::width;
      ((finish<Bound>(state, next, values), next += Bound::size, values += Bound::columns::width), ...);

      for (std::size_t k = first_picked; const picked_value& each : picked) {
        const scalar type = leaf_scalars<row>[each.column];
        rows.columns[each.column] = ir::cast(type, ir::from_word(stored_type(type), words[k++]));
      }
      return rows;
    }

    template <class Each>
    static constexpr void finish([[maybe_unused]] expr::lowering& state, [[maybe_unused]] const ir::value* results,
                                 [[maybe_unused]] ir::value* values) {
      if constexpr (preference_of<Each> == preference::none)
        Each::template finish<Before>(state, {}, {}, results, values);
    }
  };

  /// Merges into an entry's state and picks those of a later rank.
  template <class Monoid>
  static void merge(host::monoid_context& context, bits* state, const bits* later) {
    for (std::size_t k = sums::words; const picked_value& each : picked) {
      if (each.prefers == preference::later ||
          (each.prefers == preference::lesser_key && later[each.key_word] < state[each.key_word]))
        state[k] = later[k];
      ++k;
    }
    Monoid::loops::merge(context, state, later);
  }
};
}  // namespace WEFT_BUILD
}  // namespace weft::detail::collective
