// Aggregates over each of many sets of rows: groups, windows, or the starts of a scan.
#pragma once

#include <weft/host/monoid.hpp>
#include <weft/query/aggregate.hpp>
#include <weft/query/operator.hpp>

namespace weft::detail {
/// In place of a key. `Counts` says whether the first word of a state counts its rows.
template <bool Counts>
struct no_key {
  using type = int;
  static constexpr expr::census holds{};
  static constexpr void pack(expr::lowering& state, const ir::value* /*columns*/, ir::key_packer& packer) {
    if (Counts) packer.words.push_back(state.into.constant(bits{0}));
  }
};

/// Records the keys and the aggregates, as `ir::storing_inputs` takes them.
template <class Before, class Key, class... Bound>
struct summarising {
  static constexpr expr::census holds = ((Before::holds + Key::holds) + ... + Bound::holds);
  static constexpr bool counts = !std::same_as<Key, no_key<false>>;

  static constexpr ir::table make() {
    expr::lowering state;
    auto rows = Before::lower(state);
    ir::key_packer packer;
    packer.words.push_back(state.into.constant(bits{0}));
    Key::pack(state, rows.columns.data(), packer);
    for (const ir::value each : packer.words) state.into.emit(opcode::store, each.type, each, rows.keep);
    rows.keep = state.into.constant(true);
    [[maybe_unused]] bits position = 0;
    if (counts) state.into.emit(opcode::result, scalar::u64, state.into.emit(opcode::count, scalar::u64, rows.keep));
    (Bound::lower(state, rows, false, position), ...);
    return ir::prune(state.into.code());
  }
};

inline namespace WEFT_BUILD {
template <class Before, class Key, class... Bound>
class summary {
  using maker = summarising<Before, Key, Bound...>;
  using recorded = ir::frozen<maker>;

  template <ir::monoid_part Part>
  struct part {
    static constexpr ir::table make() { return ir::monoid_builder(recorded::view, Part).result(); }
  };

  template <ir::monoid_part Part, class Options>
  using table = ir::frozen<guarded<ir::finished<ir::frozen<part<Part>>>, !Options::unchecked>>;

  struct input_maker {
    static constexpr const char* name = "inputs";
    static constexpr expr::census holds = maker::holds;
    static constexpr ir::table make() { return ir::storing_inputs(recorded::view); }
  };

 public:
  static constexpr ir::table_view code = recorded::view;
  static constexpr std::size_t key_words = ir::count_of(code, opcode::store) - 1;
  static constexpr std::size_t words = ir::words_before(code, code.size());
  static constexpr expr::census lambdas = (Key::holds + ... + Bound::holds);

  template <class Options>
  struct monoid {
    using start = table<ir::monoid_part::start, Options>;
    using step = table<ir::monoid_part::step, Options>;
    using merge = table<ir::monoid_part::merge, Options>;
    template <ir::monoid_part Part>
    using other = table<Part, Options>;
    using loops = host::loops_of<monoid>;
    static constexpr std::size_t words = summary::words, inputs = ir::monoid_inputs(code).size();
    static constexpr bool must_settle = std::any_of(
        code.begin(), code.end(), [](const ir::instruction& each) { return ir::is_careful_sum(code, each); });
    static constexpr ir::monoid described{code, start::view, step::view, merge::view, words};
  };

  template <class Options>
  static feed inputs(expr::collector at, std::uint64_t rows) {
    return feed_for<input_maker, Options>::bind(at, rows);
  }

  /// Reads a state from the next arrays, which those of `Before` follow, and puts the aggregates' values in `columns`.
  static constexpr void finish(expr::lowering& state, [[maybe_unused]] ir::value* columns) {
    std::array<ir::value, words> given{};
    for (ir::value& each : given) each = state.next_column(scalar::u64);
    const std::vector<ir::value> results = ir::results_from(code, given.data());
    [[maybe_unused]] const ir::value* next = results.data() + (maker::counts ? 1 : 0);
    const expr::census before = state.position();
    expr::census own = before + Before::holds + Key::holds;
    ((Bound::template finish<Before>(state, before, own, next, columns), own = own + Bound::holds, next += Bound::size,
      columns += Bound::columns::width),
     ...);
    state.seek(own);
  }
};

/// What hands an aggregate's arguments to a collector.
template <class Columns, aggregate Aggregator>
auto aggregate_arguments(Aggregator& aggregator) {
  return [&](expr::collector& out) { bound_aggregate<Aggregator, Columns>::collect(aggregator, out); };
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail
