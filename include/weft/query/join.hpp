#pragma once

#include <weft/host/join.hpp>
#include <weft/query/fill.hpp>
#include <weft/query/operator.hpp>

namespace weft::detail {
template <bool Comparable>
constexpr void require_comparable_keys() {
  static_assert(Comparable,
                "A join's keys have as many parts on both sides, and some type holds the values of each pair; write "
                "weft::cast on one side.");
}

template <class A, class B, class Candidate>
concept both_fit = expr::lossless<A, Candidate> && expr::lossless<B, Candidate>;

/// A type in which the keys compare by value; void if there is none.
template <class A, class B>
using common_key = std::conditional_t<
    both_fit<A, B, A>, A,
    std::conditional_t<both_fit<A, B, B>, B,
                       std::conditional_t<both_fit<A, B, std::int64_t>, std::int64_t,
                                          std::conditional_t<both_fit<A, B, double>, double, void>>>>;

template <class Left, class Right>
struct common_keys {
  static_assert((require_comparable_keys<never<Left>>(), true));
  using type = std::tuple<bool>;
};

template <class... Left, class... Right>
  requires(sizeof...(Left) == sizeof...(Right) && (element<common_key<Left, Right>> && ...))
struct common_keys<std::tuple<Left...>, std::tuple<Right...>> {
  using type = std::tuple<common_key<Left, Right>...>;
};

inline namespace WEFT_BUILD {
inline relation joined_numbers(passes& run, const feed& left_keys, const feed& right_keys, std::size_t words,
                               join_kind kind) {
  const relation right = run.rows_of(right_keys);
  if (run.runs_on_cpu()) return host::join(left_keys, right, words, kind);
  const relation left = run.rows_of(left_keys, all_rows, true);
  return run.operate(
      left,
      {"joins", left.rows, has_right_rows(kind) ? 2U : 1U, has_right_rows(kind) ? "about " : "at most ", sizeof(bits),
       passes::bytes_of(right)},
      [&](operators& device) { return device.join(left, right, words, kind); }, nullptr);
}

template <join_kind Kind, class Right>
inline constexpr expr::census defaults_of =
    Kind == join_kind::left ? fill<typename Right::columns>::holds : expr::census{};

/// Its own arguments are the rows of the right side's source, and the numbers of the left and the right rows.
template <join_kind Kind, class Left, class LeftKey, class Right, class RightKey>
struct join_recipe : operator_recipe<Left, expr::census{.scalars = 1, .arrays = 2},
                                     LeftKey::holds + Right::holds + RightKey::holds + defaults_of<Kind, Right>> {
  using columns =
      std::conditional_t<has_right_rows(Kind), expr::concatenated<typename Left::columns, typename Right::columns>,
                         typename Left::columns>;

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    ++state.scalars;
    const ir::value left_row = state.next_column(scalar::i64), right_row = state.next_column(scalar::i64);
    auto left = lower_at<Left>(state, left_row);
    left.keep = state.into.constant(true);
    state.seek(state.position() + LeftKey::holds);
    const auto right = lower_at<Right>(state, Kind == join_kind::left ? ir::greater(right_row, 0) : right_row);
    state.seek(state.position() + RightKey::holds);
    if constexpr (Kind == join_kind::left)
      return beside(left, fill<typename Right::columns>::unless(state, right_row >= 0, right));
    else if constexpr (Kind == join_kind::inner) return beside(left, right);
    else return left;
  }

  template <class Options>
  static std::uint64_t prepare(passes& run, expr::collector at, std::uint64_t rows, std::uint64_t /*wanted*/) {
    const expr::collector left_at = at.after(join_recipe::own), right_at = left_at.after(Left::holds + LeftKey::holds);
    rows = join_recipe::template rows_before<Options>(run, at, rows);
    const std::uint64_t right_rows = prepared_rows<Right, Options>(run, right_at, at.scalars[0], all_rows);
    const feed left = feed_for<keying<Left, LeftKey>, Options>::bind(left_at, rows);
    const feed right = feed_for<keying<Right, RightKey>, Options>::bind(right_at, right_rows);
    return adopt(at, joined_numbers(run, left, right, keying<Left, LeftKey>::words(left), Kind));
  }
};

template <join_kind Kind, class Left, class Right, class LeftFunction, class RightFunction>
auto joined_with(const query<Left>& left, const query<Right>& right, LeftFunction& left_key, RightFunction& right_key,
                 const auto&... defaults) {
  using left_trace = expr::trace<LeftFunction, typename Left::columns>;
  using right_trace = expr::trace<RightFunction, typename Right::columns>;
  using leaves = typename common_keys<typename left_trace::types::leaves, typename right_trace::types::leaves>::type;
  using recipe = join_recipe<Kind, Left, key<left_trace, direction::ascending, leaves>, Right,
                             key<right_trace, direction::ascending, leaves>>;
  auto both = extended<recipe>(
      left, {right.bound.rows}, arguments_of<left_trace>(left_key),
      [&](expr::collector& out) { right.bound.collect(out); }, arguments_of<right_trace>(right_key),
      [&]([[maybe_unused]] expr::collector& out) {
        if constexpr (Kind == join_kind::left) fill<typename Right::columns>::arguments(defaults...)(out);
      });
  agree_on(both.bound.place, right.bound.place);
  return both;
}
}  // namespace WEFT_BUILD
}  // namespace weft::detail
