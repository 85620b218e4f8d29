// The loops of a pipeline's table. They are data flow like the rest of it, so equal ones merge, an unused one is
// pruned, and what does not change in a loop is outside it.
//
// An `iterate` lists its state as a chain of `carry`. The leaves `trip`, `running` and `carried` name their loop by its
// level, which is above that of every loop inside it. An instruction is in the body of the lowest loop whose leaves it
// depends on.
#pragma once

#include <weft/ir/table.hpp>

#include <vector>

namespace weft::detail::ir {
/// The immediate of a loop's operation holds the level below this, and which part of the state it is above.
inline constexpr bits loop_levels = 64;

constexpr bits state_key(bits level, bits part) { return level + loop_levels * part; }

/// The level of a loop's operation, as a set of one.
constexpr bits level_of(const instruction& each) { return bits{1} << each.immediate % loop_levels; }

constexpr bits lowest_level(bits levels) { return levels & (0 - levels); }

constexpr bool is_loop_leaf(opcode op) { return op == opcode::trip || op == opcode::running || op == opcode::carried; }

/// For each instruction, the set of levels of the loops whose iterations it changes with.
constexpr std::vector<bits> open_levels(table_view code) {
  std::vector<bits> storage(code.size(), 0);
  bits* const open = storage.data();
  for (bits* own = open; const instruction& each : code) {
    for (unsigned k = arity_of(each.op); k-- > 0;) *own |= open[each.operands[k]];
    if (is_loop_leaf(each.op) || each.op == opcode::carry) *own |= level_of(each);
    if (each.op == opcode::iterate) *own &= ~level_of(each);
    ++own;
  }
  return storage;
}

/// The `carry` of each part of a loop's state, from the last.
constexpr std::vector<id> carries_of(table_view code, id loop) {
  std::vector<id> carries;
  for (id i = code[loop].operands[1]; code[i].op == opcode::carry; i = code[i].operands[2]) carries.push_back(i);
  return carries;
}

/// The `carry` of a loop that a `carried` or an `outcome` reads.
constexpr id carry_for(table_view code, id loop, const instruction& reader) {
  id carry = code[loop].operands[1];
  while (code[carry].immediate != reader.immediate) carry = code[carry].operands[2];
  return carry;
}

/// What a loop evaluates in each iteration, in order. The bodies of the loops among that are not included.
constexpr std::vector<id> body_of(table_view code, id loop) {
  const std::vector<bits> open = open_levels(code.first(loop));
  const bits level = level_of(code[loop]);
  std::vector<char> needed(loop, 0);
  needed[code[loop].operands[1]] = 1;
  for (id i = loop; i-- > 0;)
    for (unsigned k = 0; needed[i] != 0 && (open[i] & level) != 0 && k < arity_of(code[i].op); ++k)
      needed[code[i].operands[k]] = 1;

  std::vector<id> body;
  for (id i = 0; i < loop; ++i)
    if (needed[i] != 0 && lowest_level(open[i]) == level && code[i].op != opcode::carry) body.push_back(i);
  return body;
}

/// Loops may share a `carry`, so a back end sets all of these as soon as the loop ends.
constexpr std::vector<id> outcomes_of(table_view code, id loop) {
  std::vector<id> outcomes;
  for (id i = loop; i < code.size(); ++i)
    if (code[i].op == opcode::outcome && code[i].operands[0] == loop) outcomes.push_back(i);
  return outcomes;
}
}  // namespace weft::detail::ir
