// `take`, `skip`, `take_while` and `skip_while`.
#pragma once

#include <weft/ir/rules/logic.hpp>
#include <weft/query/operator.hpp>

namespace weft::detail::inline WEFT_BUILD {
/// Its own scalar is the count.
template <class Before>
struct take_recipe : operator_recipe<Before, expr::census{.scalars = 1}> {
  static constexpr auto lower(expr::lowering& state) {
    ++state.scalars;
    return Before::lower(state);
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    wanted = std::min(wanted, at.scalars[0]);
    return std::min(wanted, take_recipe::template rows_before<Options>(run, at, rows, wanted));
  }
};

/// Its own scalars are the count, the first row that is kept, and the last.
template <class Before, expr::census Lambdas = expr::census{}>
struct skip_recipe : operator_recipe<Before, expr::census{.scalars = 3}, Lambdas> {
  static constexpr bool filtered = Before::filtered;

  static constexpr auto lower(expr::lowering& state) {
    ++state.scalars;
    const ir::value first = state.next_scalar(scalar::i64), last = state.next_scalar(scalar::i64);
    const auto rows = lower_at<Before>(state, ir::lesser(state.current_row() + first, last));
    state.seek(state.position() + Lambdas);
    return rows;
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    const std::uint64_t count = at.scalars[0];
    return skipped(at, skip_recipe::template rows_before<Options>(run, at, rows, saturated_sum(count, wanted)), count);
  }

 protected:
  static std::uint64_t skipped(expr::collector at, std::uint64_t rows, std::uint64_t count) {
    at.scalars[1] = std::min(count, rows);
    at.scalars[2] = last_of(rows);
    return rows - at.scalars[1];
  }
};

/// Searches for the first row on which a predicate fails.
template <class Before, class Predicate>
struct first_exception {
  static_assert((require_predicate<Predicate>(), true));
  static constexpr const char* name = "search";
  static constexpr expr::census holds = Before::holds + Predicate::holds;

  static constexpr ir::table make() {
    expr::lowering state;
    const auto rows = Before::lower(state);
    const ir::value fails = ir::and_then(rows.keep, !ir::truth(Predicate::lower(state, rows.columns.data())[0]));
    const ir::value found = state.into.emit(opcode::search, scalar::u64, fails, {}, {}, ir::halts);
    state.into.emit(opcode::result, scalar::u64, found, {}, {}, ir::fault_position + 1);
    return ir::prune(state.into.code());
  }

  template <class Options>
  static std::uint64_t find(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t assumed) {
    return run.search(
        {program_for<first_exception, Options>::get(), rows, {at.scalars, holds.scalars}, {at.arrays, holds.arrays}},
        assumed);
  }
};

template <class Before, class Predicate>
struct take_while_recipe : operator_recipe<Before, expr::census{}, Predicate::holds> {
  static constexpr bool filtered = Before::filtered;

  static constexpr auto lower(expr::lowering& state) {
    const auto rows = Before::lower(state);
    state.seek(state.position() + Predicate::holds);
    return rows;
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    std::uint64_t end = 0;
    passes::until_decided(
        wanted,
        [&](std::uint64_t first) { return take_while_recipe::template rows_before<Options>(run, at, rows, first); },
        [&](std::uint64_t given) {
          end = first_exception<Before, Predicate>::template find<Options>(run, at, given, given);
          return end < given;
        });
    return end;
  }
};

template <class Before, class Predicate>
struct skip_while_recipe : skip_recipe<Before, Predicate::holds> {
  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t wanted) {
    const auto prepare = [&](std::uint64_t first) {
      return skip_while_recipe::template rows_before<Options>(run, at, rows, first);
    };
    std::uint64_t kept = 0;
    const auto decide = [&](std::uint64_t given) {
      const expr::collector before = at.after(skip_while_recipe::own);
      kept = skip_while_recipe::skipped(
          at, given, first_exception<Before, Predicate>::template find<Options>(run, before, given, 0));
      return kept >= wanted;
    };
    if (wanted == all_rows) decide(prepare(all_rows));
    else passes::until_decided(all_rows, prepare, decide);
    return kept;
  }
};
}  // namespace weft::detail::inline WEFT_BUILD
