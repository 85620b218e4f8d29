// Records `weft::fold`: as data flow in a pipeline's table, or as statements in a kernel's.
#pragma once

#include <weft/ir/loops.hpp>
#include <weft/ir/rules/comparison.hpp>
#include <weft/ir/statements.hpp>

#include <array>

namespace weft::detail::ir {
/// The integers from `first` to below a limit, in the type of the counter.
struct counted_range {
  value first;
  value trips;  ///< unsigned

  constexpr counted_range(scalar type, value start, value limit) : first(cast(type, start)) {
    const value has_any = compare(opcode::less, start, limit);
    trips = select(has_any, encoding(cast(type, limit) - first), 0);
  }

  [[nodiscard]] constexpr value at(value trip) const { return convert(first.type, trip) + first; }
};

/// The state after `trips` calls of `next`, which takes the number of the trip and the state before it.
template <std::size_t Parts>
constexpr std::array<value, Parts> fold_in_variables(value trips, std::array<value, Parts> state, auto next) {
  std::vector<variable> variables(state.begin(), state.end());
  const auto now = [&] {
    for (std::size_t part = 0; part < Parts; ++part) state[part] = variables[part].get();
    return state;
  };
  loop(constant_like(trips, 0), trips, 1, [&](value trip) {
    const std::array<value, Parts> after = next(trip, now());
    for (std::size_t part = 0; part < Parts; ++part) variables[part].set(after[part]);
  });
  return now();
}

/// What tells copies of one fold from other folds, when their numbers are arguments and so cannot be seen to be equal.
struct fold_identity {
  bits level;
  bits shape;    ///< the same for all copies, and below 2^16
  value serial;  ///< the same for all copies and for no other fold; or 0

  static constexpr bits shapes = bits{1} << 32;

  [[nodiscard]] constexpr bits immediate() const {
    return state_key(level, shape) + (is_constant(serial) ? 0 : shapes * serial.index);
  }
};

/// Whether two loops of one level could be copies, and the earlier one's result can still be had.
constexpr bool may_stand_for(table_view code, id earlier, id later) {
  const instruction& other = code[earlier];
  if (other.immediate < fold_identity::shapes || (other.immediate ^ code[later].immediate) % fold_identity::shapes != 0)
    return false;
  for (id a = other.operands[1], b = code[later].operands[1]; a != b; a = code[a].operands[2], b = code[b].operands[2])
    if (code[a].op != code[b].op || code[a].type != code[b].type) return false;
  bits ended = 0;
  for (const instruction& each : code.subspan(earlier, later - earlier))
    if (each.op == opcode::iterate && level_of(each) > level_of(other)) ended |= level_of(each);
  return ended == 0 || (open_levels(code)[earlier] & ended) == 0;
}

/// As `fold_in_variables`. Where an earlier loop turns out to be a copy, its result is selected, so this one never
/// runs.
template <std::size_t Parts>
constexpr std::array<value, Parts> fold_in_table(fold_identity own, value trips, std::array<value, Parts> initial,
                                                 auto next) {
  recorder& into = *trips.owner;
  std::array<value, Parts> state;
  for (std::size_t part = 0; part < Parts; ++part)
    state[part] = into.leaf(opcode::carried, initial[part].type, state_key(own.level, part));
  state = next(into.leaf(opcode::trip, trips.type, own.level), state);

  const value always = into.constant(true);
  value carries = always;
  for (std::size_t part = 0; part < Parts; ++part)
    carries =
        into.emit(opcode::carry, state[part].type, initial[part], state[part], carries, state_key(own.level, part));
  const value loop = into.emit(opcode::iterate, trips.type, trips, carries, always, own.immediate());

  const auto outcome = [&](value of, std::size_t part) {
    return into.emit(opcode::outcome, state[part].type, of, {}, {}, state_key(own.level, part));
  };
  for (std::size_t part = 0; part < Parts; ++part) state[part] = outcome(loop, part);
  for (id earlier = loop.index; !is_constant(own.serial) && earlier-- > 0;) {
    const value other = into.at(earlier);
    if (into[other].op != opcode::iterate || !may_stand_for(into.code(), earlier, loop.index)) continue;
    const value matches = into.at(static_cast<id>(into[other].immediate / fold_identity::shapes)) == own.serial;
    const value is_copy = matches & (own.serial != 0);
    for (std::size_t part = 0; part < Parts; ++part) state[part] = select(is_copy, outcome(other, part), state[part]);
  }
  return state;
}
}  // namespace weft::detail::ir
