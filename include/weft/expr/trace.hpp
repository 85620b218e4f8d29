// Calls a stage's lambda on placeholders, during compilation if it can be, and lowers what comes back.
#pragma once

#include <weft/expr/callable.hpp>
#include <weft/expr/record.hpp>

#include <array>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail::expr {
template <class First, class... Rest>
struct type_list {
  using first = First;
  static constexpr std::size_t size = 1 + sizeof...(Rest);
  static constexpr std::size_t width = (leaf_count<First> + ... + leaf_count<Rest>);  ///< in scalars

  using leaves = leaf_types<First, Rest...>;
  using row = std::conditional_t<size == 1, First, std::tuple<First, Rest...>>;
};

template <class First, class... Rest>
struct concatenation {
  using type = First;
};
template <class... First, class... Second, class... Rest>
struct concatenation<type_list<First...>, type_list<Second...>, Rest...>
    : concatenation<type_list<First..., Second...>, Rest...> {};

template <class... Lists>
using concatenated = typename concatenation<Lists...>::type;

template <class Result>
constexpr void refuse_result() {
  static_assert(never<Result>, "A stage's lambda returns an expression or a number, or a std::tuple of them.");
}

/// What a lambda returned, as one tree for each column.
template <class Result>
struct forest {
  static_assert((refuse_result<Result>(), true));
  using types = type_list<bool>;
  static constexpr census holds{};
  static constexpr void collect(const auto& /*result*/, collector& /*out*/) {}
  static constexpr std::array<ir::value, 1> lower(lowering& state, const auto& /*scope*/) {
    return {state.into.constant(false)};
  }
};

template <operand Result>
struct forest<Result> {
  using types = type_list<type_of<Result>>;
  static constexpr census holds = tree_of<Result>::holds;
  static constexpr void collect(const Result& result, collector& out) {
    operand_traits<Result>::tree(result).collect(out);
  }
  static constexpr std::array<ir::value, 1> lower(lowering& state, const auto& scope) {
    return {tree_of<Result>::lower(state, scope)};
  }
};

template <operand... Results>
  requires(sizeof...(Results) > 0)
struct forest<std::tuple<Results...>> {
  using types = type_list<type_of<Results>...>;
  static constexpr census holds = (tree_of<Results>::holds + ...);
  static constexpr void collect(const std::tuple<Results...>& results, collector& out) {
    std::apply([&](const Results&... each) { (forest<Results>::collect(each, out), ...); }, results);
  }
  static constexpr std::array<ir::value, sizeof...(Results)> lower(lowering& state, const auto& scope) {
    return {tree_of<Results>::lower(state, scope)...};
  }
};

template <class Result, class... Columns>
struct record_forest : forest<decltype(flattened(std::declval<Result>()))> {
  using types = type_list<column_of<Columns>...>;
  static constexpr void collect(const Result& result, collector& out) {
    forest<decltype(flattened(result))>::collect(flattened(result), out);
  }
};

template <class Result>
  requires(column_value<Result> && !operand<Result>)
struct forest<Result> : record_forest<Result, Result> {};

template <class... Results>
  requires((column_value<Results> && ...) && !(operand<Results> && ...))
struct forest<std::tuple<Results...>> : record_forest<std::tuple<Results...>, Results...> {};

/// The parameter for a column whose first scalar is at `First`.
template <class Function, class T, std::size_t First>
struct parameter {
  static constexpr expression<placeholder<Function, First, T>> make() { return {}; }
};

template <class Function, record T, std::size_t First>
struct parameter<Function, T, First> {
  static constexpr auto make() {
    return []<class... Leaves, std::size_t... Is>(std::tuple<Leaves...>, std::index_sequence<Is...>) {
      return assemble<T>(std::tuple{parameter<Function, Leaves, First + Is>::make()...});
    }(leaf_types<T>{}, std::make_index_sequence<leaf_count<T>>{});
  }
};

/// The column of a lambda that could not be called. Later lambdas were written for other columns, and are not tried.
enum unknown_column : bool {};

template <class Function, class Columns, class = std::make_index_sequence<Columns::size>>
struct invocation;

template <class Function, class... Ts, std::size_t... Is>
struct invocation<Function, type_list<Ts...>, std::index_sequence<Is...>> {
  template <class T, std::size_t Index>
  using given = parameter<Function, T, leaves_before<Index, Ts...>>;

  static constexpr call_mistake found = [] {
    if constexpr ((std::same_as<Ts, unknown_column> || ...)) return call_mistake::reported;
    else return check_call<Function, decltype(given<Ts, Is>::make())...>();
  }();
  static constexpr bool valid = found == call_mistake::none;
  static_assert(found != call_mistake::parameters,
                "A stage's lambda takes one parameter for each column; declare each of them auto.");

  static constexpr auto call(Function& function) {
    if constexpr (!valid) return unknown_column{};
    else if constexpr (std::is_void_v<decltype(function(given<Ts, Is>::make()...))>) return nullptr;
    else return function(given<Ts, Is>::make()...);
  }
};

template <bool HasNone>
constexpr void require_no_buffer() {
  static_assert(
      HasNone,
      "A lambda cannot use a whole buffer; pass it to weft::from as another column, or index weft::view(buffer).");
}

/// `Function` applied to columns of the types in `Columns`.
template <class Function, class Columns>
class trace {
  using caller = invocation<Function, Columns>;
  using trees = forest<decltype(caller::call(std::declval<Function&>()))>;
  static_assert((require_no_buffer<trees::holds.columns == 0>(), true));

  template <std::default_initializable Stateless>
  static constexpr std::array<bits, trees::holds.scalars + 1> literals() {
    std::array<bits, trees::holds.scalars + 1> values{};
    collector out{values.data()};
    Stateless function{};
    trees::collect(caller::call(function), out);
    return values;
  }

  template <class F>
  static constexpr bool runs_at_compile_time = std::is_empty_v<F> && trees::holds.arrays == 0 &&
                                               requires { typename std::integral_constant<bits, literals<F>()[0]>; };

 public:
  /// Whether the lambda captures nothing and reads nothing that may change, so that its numbers are constants.
  static constexpr bool is_fixed = runs_at_compile_time<Function>;
  using types = typename trees::types;
  static constexpr bool valid = caller::valid;
  static constexpr bool has_fold = trees::holds.levels > 0;
  static constexpr census holds = is_fixed ? census{} : trees::holds;

  /// It may move from `function`: a view of something that the lambda captured by value must keep the lambda alive.
  static void collect([[maybe_unused]] Function& function, [[maybe_unused]] collector& out) {
    if constexpr (holds.arrays > 0 && !std::is_empty_v<Function>) {
      share lambda;
      array_ref* array = out.arrays;
      trees::collect(caller::call(lambda.emplace<Function>(std::move(function))), out);
      for (; array != out.arrays; ++array)
        if (array->owner.empty()) array->owner = lambda;
    } else if constexpr (!is_fixed) {
      trees::collect(caller::call(function), out);
    }
  }

  static constexpr auto lower(lowering& state, const ir::value* columns) {
    std::array<bits, trees::holds.scalars + 1> values{};
    if constexpr (is_fixed) values = literals<Function>();
    state.columns = columns;
    state.literals = is_fixed ? values.data() : nullptr;
    const auto lowered = trees::lower(state, outermost<Function>{});
    state.literals = nullptr;
    return lowered;
  }
};
}  // namespace weft::detail::expr
