// The nodes of `weft::fold`.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/expr/let.hpp>
#include <weft/expr/promotion.hpp>
#include <weft/expr/trace.hpp>
#include <weft/ir/rules/folding.hpp>

#include <atomic>
#include <tuple>
#include <type_traits>

namespace weft::detail::expr {
/// Each use of a fold is a copy of its tree, and two folds may have one type. Their serial numbers tell which is which.
WEFT_SHARED inline std::atomic<bits> folds_made{0};

/// `Initial` and `Next` are tuples of expressions. In `Next`, `Name` stands for the state's parts and then the counter.
template <class Name, class First, class Limit, class Initial, class Next>
struct repetition {
  using counter = arithmetic_type<expression<First>, expression<Limit>>;
  static constexpr std::size_t parts = std::tuple_size_v<Initial>;
  static constexpr std::size_t level = forest<Next>::holds.levels;
  static constexpr census holds = census{.nodes = 1, .scalars = 1, .levels = level + 1} + First::holds + Limit::holds +
                                  forest<Initial>::holds + forest<Next>::holds;
  static_assert(level < ir::loop_levels, "Folds nest at most 64 deep; name the result of some with weft::let.");

  First first;
  Limit limit;
  Initial initial;
  Next next;
  bits serial = std::is_constant_evaluated() ? 0 : ++folds_made;

  constexpr void collect(collector& out) const {
    *out.scalars++ = serial;
    first.collect(out);
    limit.collect(out);
    forest<Initial>::collect(initial, out);
    forest<Next>::collect(next, out);
  }

  template <class Outer>
  static constexpr std::array<ir::value, parts> lower(lowering& state, const Outer& names) {
    [[maybe_unused]] const ir::fold_identity identity{level, holds.nodes, state.next_scalar(scalar::u64)};
    const ir::counted_range range{scalar_of<counter>, First::lower(state, names), Limit::lower(state, names)};
    const auto start = forest<Initial>::lower(state, names);
    const auto step = [&](ir::value trip, const std::array<ir::value, parts>& before) {
      ir::value bound[parts + 1];
      for (std::size_t part = 0; part < parts; ++part) bound[part] = before[part];
      bound[parts] = range.at(trip);
      auto after = forest<Next>::lower(state, scope<Name, Outer>{bound, names});
      for (std::size_t part = 0; part < parts; ++part) after[part] = ir::cast(before[part].type, after[part]);
      return after;
    };
    if constexpr (std::same_as<typename Outer::function, in_kernel>)
      return ir::fold_in_variables(range.trips, start, step);
    else return ir::fold_in_table(identity, range.trips, start, step);
  }
};

template <class Repetition, std::size_t Part, element T>
struct final_part {
  using type = T;
  static constexpr census holds = Repetition::holds;
  Repetition whole;

  constexpr void collect(collector& out) const { whole.collect(out); }
  static constexpr ir::value lower(lowering& state, const auto& names) { return Repetition::lower(state, names)[Part]; }
};

/// What a fold of a tuple gives. As a whole, it is known to be one fold, and so is recorded only once.
template <class... Parts>
struct final_state : std::tuple<Parts...> {
  constexpr explicit final_state(const Parts&... parts) : std::tuple<Parts...>(parts...) {}
};

template <class... Parts>
inline constexpr bool is_tuple<final_state<Parts...>> = true;

template <class First, class... Rest>
struct forest<final_state<First, Rest...>> {
  using whole = decltype(tree_of<First>::whole);
  using types = type_list<type_of<First>, type_of<Rest>...>;
  static constexpr census holds = whole::holds;
  static constexpr void collect(const final_state<First, Rest...>& parts, collector& out) {
    std::get<0>(parts).node.collect(out);
  }
  static constexpr auto lower(lowering& state, const auto& scope) { return whole::lower(state, scope); }
};
}  // namespace weft::detail::expr

template <class... Parts>
struct std::tuple_size<weft::detail::expr::final_state<Parts...>> : tuple_size<tuple<Parts...>> {};
template <std::size_t Index, class... Parts>
struct std::tuple_element<Index, weft::detail::expr::final_state<Parts...>> : tuple_element<Index, tuple<Parts...>> {};
