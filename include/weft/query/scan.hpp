#pragma once

#include <weft/host/scan.hpp>
#include <weft/query/sum.hpp>
#include <weft/query/summary.hpp>

namespace weft::detail::inline WEFT_BUILD {
/// The rows that a filter keeps.
inline std::uint64_t kept_rows(const feed& source) {
  const job work{*source.what, source.rows, source.scalars, source.arrays};
  bits results[ir::most_results];
  source.what->count(host_frame(work), results);
  raise_fault(work, results);
  return results[1];
}

inline relation scanned_column(passes& run, feed inputs, std::uint64_t wanted, bool inclusive, scalar type,
                               destination* offer, const ir::monoid& monoid, const host::monoid_loops& loops) {
  const bool streams = !inputs.filters() || wanted >= inputs.rows;
  if (streams && run.runs_on_cpu()) {
    if (!inputs.filters()) inputs.rows = std::min(inputs.rows, wanted);
    const std::uint64_t rows = inputs.filters() ? kept_rows(inputs) : inputs.rows;
    relation sums{rows, {run.output(offer, rows, size_of(type))}};
    if (rows != 0) host::chained_scan::run(inputs, loops, inclusive, sums);
    return sums;
  }
  const relation values = run.rows_of(inputs, wanted, streams);
  const relation sums{values.rows, {run.output(offer, values.rows, size_of(type))}};
  return run.operate(
      values, {"scans", values.rows, 1, {}, size_of(type)},
      [&](operators& device) {
        return device.scan(values, {monoid, inputs.scalars, inputs.arrays}, inclusive, type, sums.columns[0]), sums;
      },
      [&] {
        std::vector<array_ref> arrays(inputs.arrays.begin(), inputs.arrays.end());
        const ir::origin stored[] = {{inputs.columns[0].type, false, arrays.size()}};
        arrays.push_back(values.columns[0]);
        return host::chained_scan::run({nullptr, nullptr, stored, values.rows, inputs.scalars, arrays}, loops,
                                       inclusive, sums),
               sums;
      });
}

/// A sum that takes a condition as a number, so that it always has one input.
struct running_sum_kind : sum_kind {
  template <class T>
  static constexpr std::array<ir::value, 1> lower(selection rows) {
    return {sum_of(rows, ir::stored(rows.chosen))};
  }
};

/// Its own array holds the results.
template <class Before, class Bound, bool Inclusive>
struct scan_recipe : operator_recipe<Before, expr::census{.arrays = 1}, Bound::holds> {
  using sums = summary<Before, no_key<false>, Bound>;
  using columns = typename Bound::columns;
  static constexpr bool is_column = true, moves_rows = Before::moves_rows || Before::filtered;

  static constexpr flow<1> lower(expr::lowering& state) { return lower_column<scan_recipe>(state); }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    using monoid = typename sums::template monoid<Options>;
    using result = typename columns::first;
    host::monoid_loops loops{sums::words, monoid::loops::start, monoid::loops::merge};
    if constexpr (ir::contains(sums::code, opcode::fold)) loops.scan = monoid::loops::template scan<result>;
    else loops.scan = host::scan_sums<native<sums::code[ir::monoid_inputs(sums::code)[0]].type>>;

    destination* const offer = std::exchange(run.offer, nullptr);
    return adopt(
        at, from_first_rows<Before, Options>(run, at.after(scan_recipe::own), rows, wanted, [&](std::uint64_t given) {
          const feed inputs = sums::template inputs<Options>(at.after(scan_recipe::own), given);
          return scanned_column(run, inputs, wanted, Inclusive, scalar_of<result>, offer, monoid::described, loops);
        }));
  }
};

template <bool Inclusive, class Recipe, aggregate Aggregator = aggregator<running_sum_kind, only_column>>
auto scanned(const query<Recipe>& source, Aggregator aggregator = {}) {
  using columns = typename Recipe::columns;
  return extended<scan_recipe<Recipe, bound_aggregate<Aggregator, columns>, Inclusive>>(
      source, {}, aggregate_arguments<columns>(aggregator));
}
}  // namespace weft::detail::inline WEFT_BUILD
