#pragma once

#include <weft/host/top.hpp>
#include <weft/query/into.hpp>
#include <weft/query/operator.hpp>
#include <weft/query/options.hpp>

namespace weft::detail::inline WEFT_BUILD {
inline std::string sort_name(std::uint64_t wanted, std::uint64_t rows) {
  return host::wants_few(wanted, rows) ? concat("finds the top ", wanted) : "sorts";
}

inline relation ordered_rows(passes& run, const feed& keys, std::size_t words, std::uint64_t wanted) {
  const bool is_top = wanted != 0 && host::wants_few(wanted, keys.rows);
  if (is_top && run.runs_on_cpu()) return host::top(keys, words, wanted);
  const relation keyed = run.rows_of(keys, wanted == 0 ? 0 : all_rows, is_top);
  return run.operate(
      keyed, {sort_name(wanted, keys.rows), std::min(wanted, keyed.rows), 1},
      [&](operators& device) { return device.order(keyed, words, wanted); }, [&] { return host::order(keyed, words); });
}

/// On the CPU, for `columns` that need no computing.
inline std::uint64_t sort_into(passes& run, const feed& keys, const feed& columns, destination& output) {
  const relation keyed = run.rows_of(keys), given = run.rows_of(columns);
  output.reserve(given.rows);
  if (given.rows != 0) host::position_sort::move(host::columns_of(keyed), given, output.arrays);
  return given.rows;
}

template <std::integral T>
relation sorted_values(passes& run, const feed& source, direction way, std::uint64_t wanted,
                       destination* offer = nullptr) {
  const bool is_top = wanted != 0 && host::wants_few(wanted, source.rows);
  if (is_top && run.runs_on_cpu()) return host::top_values<T>(source, way, wanted);
  const relation values = run.rows_of(source, wanted == 0 ? 0 : all_rows, is_top);
  const std::uint64_t rows = is_top ? std::min(wanted, values.rows) : values.rows;
  const relation sorted{rows, {run.output(offer, rows, sizeof(T))}};
  return run.operate(
      values, {sort_name(wanted, source.rows), rows, 1, {}, sizeof(T)},
      [&](operators& device) { return device.sort(values, scalar_of<T>, way, sorted), sorted; },
      [&] { return host::sort_values<T>(values, way, sorted), sorted; });
}

/// Whether the one key is the one column, and an integer. Rows that tie are then the same, and need no numbers.
template <class Before, class Key, class... More>
constexpr bool sorts_values() {
  using type = typename Before::columns::first;
  if constexpr (sizeof...(More) > 0 || Before::columns::size > 1 || Key::trace::types::width > 1 || !element<type> ||
                std::floating_point<type> || sizeof(type) == 1) {
    return false;
  } else {
    expr::lowering state;
    const auto rows = Before::lower(state);
    return Key::trace::lower(state, rows.columns.data())[0].index == rows.columns[0].index;
  }
}

template <class Before, class... Keys>
struct order_recipe : picking_recipe<Before, (Keys::holds + ...)> {
  static constexpr bool is_column = sorts_values<Before, Keys...>();

  /// Whether each column is an array as it is, which the CPU can move as it sorts.
  static constexpr bool moves_columns = [] {
    if constexpr (is_column || Before::filtered || Before::columns::width > ir::most_outputs) return false;
    else return ir::without_copies(ir::frozen<storing<Before, options<false, false>>>::view).empty();
  }();

  template <class Key>
  using then = order_recipe<Before, Keys..., Key>;

  static constexpr auto lower(expr::lowering& state) {
    if constexpr (is_column) return lower_column<order_recipe>(state);
    else return picking_recipe<Before, (Keys::holds + ...)>::lower(state);
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    [[maybe_unused]] destination* const offer = std::exchange(run.offer, nullptr);
    rows = order_recipe::template rows_before<Options>(run, at, rows);
    if constexpr (is_column) {
      const feed values = feed_for<storing<Before, Options>, Options>::bind(at.after(order_recipe::own), rows);
      return adopt(at, sorted_values<native<scalar_of<typename Before::columns::first>>>(run, values, (Keys::way, ...),
                                                                                         wanted, offer));
    } else {
      const feed keys = feed_for<keying<Before, Keys...>, Options>::bind(at.after(order_recipe::own), rows);
      if constexpr (moves_columns)
        if (offer != nullptr)
          return sort_into(
              run, keys, feed_for<storing<Before, Options>, Options>::bind(at.after(order_recipe::own), rows), *offer);
      return adopt(at, ordered_rows(run, keys, keying<Before, Keys...>::words(keys), wanted));
    }
  }
};

template <direction Way, class Recipe, class Function>
auto ordered(const query<Recipe>& source, Function& function) {
  using trace = expr::trace<Function, typename Recipe::columns>;
  return extended<order_recipe<Recipe, key<trace, Way>>>(source, {}, arguments_of<trace>(function));
}

template <bool IsOrdered>
constexpr void require_order() {
  static_assert(IsOrdered,
                "then_by comes straight after order_by or another then_by; write order_by for the first key.");
}

template <direction Way, class Recipe, class Function>
auto ordered_further(const query<Recipe>& source, Function& function) {
  using trace = expr::trace<Function, typename Recipe::columns>;
  constexpr bool is_ordered = requires { typename Recipe::template then<key<trace, Way>>; };
  require_order<is_ordered>();
  if constexpr (!is_ordered) return source;
  else
    return extended<typename Recipe::template then<key<trace, Way>>, expr::census{}>(source, {},
                                                                                     arguments_of<trace>(function));
}
}  // namespace weft::detail::inline WEFT_BUILD
