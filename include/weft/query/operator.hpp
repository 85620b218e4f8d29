// What the recipes of operators share.
//
// An operator's arguments are its `own`, then those of the recipe before it, then those of its lambdas. Its `prepare`
// makes its passes and fills its own. Most give only row numbers, at which the recipe before is then lowered: so a
// column is computed in the last pass, for the rows that are left, and only if something uses it.
#pragma once

#include <weft/ir/rules/keys.hpp>
#include <weft/query/program.hpp>

namespace weft::detail {
template <class Before, expr::census Own, expr::census Lambdas = expr::census{}>
struct operator_recipe {
  using columns = typename Before::columns;
  static constexpr expr::census own = Own, holds = Own + Before::holds + Lambdas;
  static constexpr bool filtered = false, staged = true, moves_rows = true;

 protected:
  template <class Options>
  static std::uint64_t rows_before(passes& run, expr::collector at, std::uint64_t rows,
                                   std::uint64_t wanted = all_rows) {
    return prepared_rows<Before, Options>(run, at.after(Own), rows, wanted);
  }
};

template <class Recipe>
constexpr auto lower_at(expr::lowering& state, ir::value row) {
  const ir::value outer = std::exchange(state.row, row);
  const auto rows = Recipe::lower(state);
  state.row = outer;
  return rows;
}

/// The rows of `Before` that its own array numbers.
template <class Before, expr::census Lambdas = expr::census{}>
struct picking_recipe : operator_recipe<Before, expr::census{.arrays = 1}, Lambdas> {
  static constexpr auto lower(expr::lowering& state) {
    auto rows = lower_at<Before>(state, state.next_column(scalar::i64));
    rows.keep = state.into.constant(true);
    state.seek(state.position() + Lambdas);
    return rows;
  }
};

/// Lowers an operator that `is_column`: its own array is all of its rows.
template <class Recipe>
constexpr flow<1> lower_column(expr::lowering& state) {
  const expr::census end = state.position() + Recipe::holds;
  const ir::value column = state.next_column(scalar_of<typename Recipe::columns::first>);
  state.seek(end);
  return {state.into.constant(true), {column}};
}

/// Makes the columns of `made` an operator's own arrays, and gives its rows. With none, the arrays are empty: row 0 may
/// still be read, and that of an empty array is 0.
inline std::uint64_t adopt(expr::collector at, const relation& made) {
  for (const array_ref& each : made.columns)
    *at.arrays++ = made.rows != 0 ? each : borrowed_array(nullptr, 0, each.element_size);
  return made.rows;
}

constexpr std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) { return a + std::min(b, all_rows - a); }

/// The number of the last of some rows, or 0 if there are none.
constexpr std::uint64_t last_of(std::uint64_t rows) { return std::max<std::uint64_t>(rows, 1) - 1; }

/// What `make(rows)` gives, which needs the first `wanted` rows that `Before` keeps, and gives `fewer` than it takes.
template <class Before, class Options>
relation from_first_rows(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted, const auto& make,
                         std::uint64_t fewer = 0) {
  const auto prepare = [&](std::uint64_t first) { return prepared_rows<Before, Options>(run, at, rows, first); };
  if constexpr (Before::filtered && Before::staged) {
    relation made;
    const auto decide = [&](std::uint64_t given) { return (made = make(given)).rows + fewer >= wanted; };
    if (wanted != all_rows) return passes::until_decided(all_rows, prepare, decide), made;
  }
  return make(prepare(wanted));
}

/// What hands a lambda's arguments to a collector.
template <class Trace, class Function>
auto arguments_of(Function& function) {
  return [&](expr::collector& out) { Trace::collect(function, out); };
}

/// `source`, after `Own` arguments of which the first scalars are given, and before those that `parts` collect.
template <class Next, expr::census Own = Next::own, class Before>
query<Next> extended(const query<Before>& source, std::initializer_list<bits> scalars, const auto&... parts) {
  query<Next> next{{source.bound.rows, source.bound.place}};
  expr::collector out = next.bound.start();
  std::fill_n(out.scalars, Own.scalars, 0);
  for (bits* next = out.scalars; const bits each : scalars) *next++ = each;
  std::fill_n(out.arrays, Own.arrays, borrowed_array(nullptr, 0, sizeof(bits)));
  out = out.after(Own);
  source.bound.collect(out);
  (parts(out), ...);
  return next;
}

/// What a lambda gives, as a key whose scalars have the types in the tuple `Leaves`.
template <class Trace, direction Way = direction::ascending, class Leaves = typename Trace::types::leaves>
struct key;

template <class Trace, direction Way, class... Leaves>
struct key<Trace, Way, std::tuple<Leaves...>> {
  using trace = Trace;
  static constexpr direction way = Way;
  static constexpr expr::census holds = Trace::holds;

  static constexpr void pack(expr::lowering& state, const ir::value* columns, ir::key_packer& packer) {
    const auto parts = Trace::lower(state, columns);
    for (std::size_t i = 0; const scalar type : {scalar_of<Leaves>...}) packer.add(ir::cast(type, parts[i++]), Way);
  }
};

/// Stores the keys of the rows and, if some are dropped, their numbers.
template <class Before, class... Keys>
struct keying {
  static constexpr const char* name = sizeof...(Keys) == 0 ? "numbering" : "keys";
  static constexpr expr::census holds = (Before::holds + ... + Keys::holds);

  static constexpr ir::table make() {
    expr::lowering state;
    const auto rows = Before::lower(state);
    ir::key_packer packer;
    (Keys::pack(state, rows.columns.data(), packer), ...);
    if (Before::filtered) packer.words.push_back(state.current_row());
    for (bits position = 0; const ir::value each : packer.words)
      state.into.emit(opcode::store, each.type, each, rows.keep, {}, position++);
    return ir::prune(state.into.code());
  }

  static std::size_t words(const feed& keys) { return keys.columns.size() - (Before::filtered ? 1 : 0); }
};

inline namespace WEFT_BUILD {
/// The feed that stores the columns of `Maker`'s table, whose arguments are as many as it `holds`.
template <class Maker, class Options>
class feed_for {
  using whole = ir::frozen<Maker>;

  struct computing {
    static constexpr const char* name = Maker::name;
    static constexpr ir::table make() { return ir::without_copies(whole::view); }
  };

  static constexpr auto origins = [] {
    std::array<ir::origin, ir::count_of(whole::view, opcode::store)> all{};
    ir::find_origins(whole::view, all.data());
    return all;
  }();
  static_assert(origins.size() <= ir::most_outputs,
                "An operator takes at most 64 keys and values from a row; split it in two.");

 public:
  static feed bind(expr::collector at, std::uint64_t rows) {
    feed bound{nullptr, nullptr, origins, rows, {at.scalars, Maker::holds.scalars}, {at.arrays, Maker::holds.arrays}};
    if constexpr (ir::frozen<computing>::size != 0) {
      bound.what = &program_for<computing, Options>::get();
      bound.loop = &program_for<computing, Options>::loop::description;
    }
    return bound;
  }
};

/// The rows that a filter keeps, each in a place of its own.
template <class Before>
struct compact_recipe : picking_recipe<Before> {
  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    const expr::collector before = at.after(compact_recipe::own);
    return adopt(at, from_first_rows<Before, Options>(run, before, rows, wanted, [&](std::uint64_t given) {
                   return run.rows_of(feed_for<keying<Before>, Options>::bind(before, given), wanted);
                 }));
  }
};

template <class Recipe>
using compacted_recipe = std::conditional_t<Recipe::filtered, compact_recipe<Recipe>, Recipe>;

template <class Recipe>
query<compacted_recipe<Recipe>> compacted(const query<Recipe>& source) {
  if constexpr (Recipe::filtered) return extended<compact_recipe<Recipe>>(source, {});
  else return source;
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail
