#pragma once

#include <weft/expr/cast.hpp>
#include <weft/query/aggregate.hpp>

namespace weft::detail {
template <bool HasFold>
constexpr void require_no_fold() {
  static_assert(!HasFold, "The operation of a reduce cannot hold a fold; fold in a select before it.");
}

template <element Total, class Operation>
struct reduce_kind {
  using trace = expr::trace<Operation, expr::type_list<Total, Total>>;
  static constexpr const char* name = "reduce";
  static constexpr bool takes_predicate = false, fits_one_pass = true;
  static constexpr std::size_t least_rows = 0;
  static constexpr expr::census holds = expr::census{.scalars = 1} + trace::holds;

  Total identity;
  Operation operation;

  void collect(expr::collector& out) {
    *out.scalars++ = to_bits(identity);
    trace::collect(operation, out);
  }

  template <class T>
  using result = Total;

  template <class T>
  static constexpr std::array<ir::value, 1> lower(selection rows) {
    static_assert(
        trace::types::size == 1 && expr::lossless<T, Total> && expr::lossless<typename trace::types::first, Total>,
        "reduce computes in the type of its identity, which could lose an element or a result; give a wider "
        "identity, or write weft::cast.");
    static_cast<void>(&require_no_fold<trace::has_fold>);
    constexpr scalar type = scalar_of<Total>;
    ir::recorder& into = rows.state.into;
    const ir::value start = ir::stored(rows.state.next_scalar(type));
    const ir::value kept = ir::select(rows.keep, ir::stored(ir::cast(type, rows.chosen)), start);
    const ir::value total = into.leaf(opcode::parameter, start.type, 0);
    const ir::value next = into.leaf(opcode::parameter, start.type, 1);
    const ir::value operands[] = {ir::cast(type, total), ir::cast(type, next)};
    ir::value combined = trace::has_fold ? total : ir::stored(ir::cast(type, trace::lower(rows.state, operands)[0]));
    // The identity also stands for dropped rows and idle lanes, and those must not fault.
    if (definition(combined).fallible) combined = ir::select(encoding(next) == encoding(start), total, combined);
    return {into.emit(opcode::fold, start.type, kept, combined, start)};
  }

  template <class T>
  static constexpr ir::value finish(const ir::value* results) {
    return results[0];
  }

  template <class T, class Build>
  static Total read(const bits* results) {
    return from_bits<Total>(results[0]);
  }
};
}  // namespace weft::detail

namespace weft {
/// The aggregate that combines the one column, or what `selector` gives, by `operation`, in the type of `identity`.
/// The operation must be associative and commutative, and leave a value unchanged when given the identity.
template <element Total, class Operation, class Selector = detail::only_column>
constexpr detail::aggregator<detail::reduce_kind<Total, Operation>, Selector> reduce(Total identity,
                                                                                     Operation operation,
                                                                                     Selector selector = {}) {
  return {{identity, std::move(operation)}, std::move(selector)};
}
}  // namespace weft
