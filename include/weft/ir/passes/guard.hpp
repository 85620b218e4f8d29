// Turns checks into ordinary data flow, so that no back end needs to know what may fault.
//
// Each value gets a companion: whether it is spoiled by a failed check. A `select` passes on only the companion of the
// operand that it selects, and a value that reaches no sink spoils nothing. What is left is one `search`, at result 0,
// for the lowest row that is spoiled. A search of the table's own faults only if it meets a spoiled row before the row
// that it seeks, so it gets a search for those to itself.
#pragma once

#include <weft/ir/loops.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>

#include <vector>

namespace weft::detail::ir {
/// A `select` between conditions as bit operations, which is how vector masks combine.
constexpr value choose(value condition, value yes, value no) {
  if (yes.type != scalar::boolean) return select(condition, yes, no);
  if (is_constant(yes)) return definition(yes).immediate != 0 ? condition | no : (!condition) & no;
  if (is_constant(no)) return definition(no).immediate != 0 ? (!condition) | yes : condition & yes;
  return (condition & yes) | ((!condition) & no);
}

constexpr bool is_fallible_search(table_view code, const instruction& each) {
  return each.op == opcode::result && each.fallible && code[each.operands[0]].op == opcode::search;
}

/// Added to the immediate of a part of a loop's state, it gives that of its companion.
inline constexpr bits companion = bits{1} << 31;

/// A row that is not wanted, or whose trip count is spoiled, makes no trips. One that has made its own keeps its state.
constexpr value guard_loop(table_view code, id loop, const value* mapped, const value* spoiled, bool has_companions) {
  const auto [trips, last, wanted] = code[loop].operands;
  const bits level = code[loop].immediate % loop_levels;
  recorder& into = *mapped[trips].owner;
  const value always = into.constant(true);
  const value running = is_uniform(mapped[trips]) ? always : into.leaf(opcode::running, scalar::boolean, level);
  value carries = always;
  for (const id carry : carries_of(code, loop)) {
    const auto add = [&](const value* values, bits key) {
      const value initial = values[code[carry].operands[0]];
      const value next =
          choose(running, values[code[carry].operands[1]], into.leaf(opcode::carried, initial.type, key));
      carries = into.emit(opcode::carry, initial.type, initial, next, carries, key);
    };
    add(mapped, code[carry].immediate);
    if (has_companions) add(spoiled, code[carry].immediate + companion);
  }
  const value made = select(mapped[wanted] & !spoiled[trips], mapped[trips], 0);
  return into.emit(opcode::iterate, made.type, made, carries, always, level);
}

/// The table without `check`, its sinks last. If not `checked`, the faults are dropped.
constexpr table guard(table_view code, bool checked) {
  recorder into;
  const value sound = into.constant(false);
  std::vector<value> storage(2 * code.size(), sound);
  value* const mapped = storage.data();
  value* const spoiled = mapped + code.size();
  value row_is_spoiled = sound;
  // The recorder cannot see that a check feeds a loop's state from the iteration before.
  bool has_companions = false;

  id i = 0;
  for (const instruction& each : code) {
    const auto [a, b, c] = each.operands;
    if (each.op == opcode::carried || each.op == opcode::carry)
      has_companions = checked && contains(code, opcode::check);
    const bool tracked = checked && (each.fallible || (has_companions && kind_of(each.op) < category::aggregate));
    if (each.op == opcode::iterate) {
      mapped[i] = guard_loop(code, i, mapped, spoiled, has_companions);
      spoiled[i] = spoiled[a];
    } else if (each.op == opcode::carried || each.op == opcode::outcome) {
      mapped[i] = replay(into, each, mapped);
      if (has_companions)
        spoiled[i] = replay(into, {each.op, scalar::boolean, {a}, each.immediate + companion}, mapped);
      if (each.op == opcode::outcome) spoiled[i] = spoiled[i] | spoiled[a];
    } else if (each.op == opcode::check) {
      mapped[i] = mapped[a];
      if (tracked) spoiled[i] = spoiled[a] | spoiled[b] | spoiled[c] | !mapped[b];
    } else if (each.op == opcode::select) {
      mapped[i] = choose(mapped[a], mapped[b], mapped[c]);
      if (tracked) spoiled[i] = spoiled[a] | choose(mapped[a], spoiled[b], spoiled[c]);
    } else if (each.op == opcode::search) {
      mapped[i] = into.emit(each.op, each.type, mapped[a] | spoiled[a], {}, {}, each.immediate);
      if (tracked) spoiled[i] = into.emit(each.op, each.type, spoiled[a]);
    } else if (each.op == opcode::fold) {
      const value combined = into.emit(opcode::trap, each.type, mapped[b], spoiled[b]);
      mapped[i] = into.emit(each.op, each.type, mapped[a], combined, mapped[c]);
      if (tracked) row_is_spoiled = row_is_spoiled | spoiled[a];
    } else if (kind_of(each.op) == category::sink) {
      if (tracked && each.op == opcode::store) row_is_spoiled = row_is_spoiled | spoiled[b] | (mapped[b] & spoiled[a]);
    } else {
      mapped[i] = replay(into, each, mapped);
      value& target = kind_of(each.op) == category::aggregate ? row_is_spoiled : spoiled[i];
      for (unsigned k = 0; tracked && k < arity_of(each.op); ++k) target = target | spoiled[each.operands[k]];
    }
    ++i;
  }

  if (row_is_spoiled.index != sound.index || (checked && contains(into.code(), opcode::trap))) {
    const value first = into.emit(opcode::search, scalar::u64, row_is_spoiled, {}, {}, halts);
    into.emit(opcode::result, scalar::u64, first, {}, {}, fault_position);
  }
  for (const instruction& each : code) {
    if (kind_of(each.op) == category::sink) replay(into, each, mapped);
    if (checked && is_fallible_search(code, each))
      into.emit(each.op, each.type, spoiled[each.operands[0]], {}, {}, each.immediate + result_count(code));
  }
  return prune(into.code());
}

/// The lowest row that faults, or `no_row`, from the results of `guard(code, true)`.
constexpr std::uint64_t first_fault(table_view code, const bits* results) {
  bits row = results[fault_position];
  for (const instruction& each : code) {
    if (!is_fallible_search(code, each)) continue;
    const bits found = results[each.immediate];
    if (found < row && found == results[each.immediate + result_count(code)]) row = found;
  }
  return row;
}
}  // namespace weft::detail::ir
