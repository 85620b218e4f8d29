// Which of a table's instructions a loop runs, as lists that templates can expand.
#pragma once

#include <weft/ir/loops.hpp>

#include <utility>

namespace weft::detail::cpu {
template <std::size_t Capacity>
struct id_list {
  std::size_t size = 0;
  ir::id at[Capacity] = {};

  constexpr void add(ir::id index) { at[size++] = index; }
};

template <const auto& List, std::size_t... K>
auto expand(std::index_sequence<K...>) -> std::integer_sequence<ir::id, List.at[K]...>;

/// An `id_list` as a parameter pack.
template <const auto& List>
using ids = decltype(cpu::expand<List>(std::make_index_sequence<List.size>{}));

/// Whether the loop takes the value as one scalar, computed beforehand. A routine has no such preparation.
constexpr bool is_scalar(const ir::instruction& each, bool is_routine) {
  return each.op == opcode::constant || (!is_routine && each.varies == ir::variation::uniform);
}

constexpr bool is_zero(const ir::instruction& each) { return each.op == opcode::constant && each.immediate == 0; }

/// Whether `each` adds 1 to the integer `of`.
constexpr bool is_increment(const ir::instruction* code, const ir::instruction& each, ir::id of) {
  const ir::instruction& addend = code[each.operands[1]];
  return each.op == opcode::add && is_integer(each.type) && each.operands[0] == of && addend.op == opcode::constant &&
         addend.immediate == 1;
}

/// Whether all rows of a step have one value, as the counter of a loop from a scalar has.
template <std::size_t Size>
constexpr bool is_same_in_all_lanes(const ir::instruction* code, ir::id index) {
  bool same[Size] = {};
  for (ir::id i = 0; i <= index; ++i) {
    const ir::instruction& each = code[i];
    same[i] = is_scalar(each, false) || each.op == opcode::trip || kind_of(each.op) == category::primitive;
    for (unsigned k = 0; k < arity_of(each.op); ++k) same[i] = same[i] && same[each.operands[k]];
  }
  return same[index];
}

/// Whether a value is the row's number, moved and clamped by scalars: from row to row it rises by 1 or stays.
constexpr bool follows_row(const ir::instruction* code, ir::id index) {
  const ir::instruction& each = code[index];
  if (each.op == opcode::row) return each.type == scalar::i64;
  if (each.op != opcode::add && each.op != opcode::subtract && each.op != opcode::lesser && each.op != opcode::greater)
    return false;
  const auto [a, b, unused] = each.operands;
  return is_scalar(code[b], false) ? follows_row(code, a)
                                   : each.op == opcode::add && is_scalar(code[a], false) && follows_row(code, b);
}

/// The instructions that `root` needs, in order. With no root, those that the sinks need on every row.
template <std::size_t Size>
constexpr id_list<Size> steps_to(const ir::instruction* code, std::size_t root, bool is_routine) {
  bool needed[Size] = {};
  for (std::size_t i = Size; i-- > 0;) {
    needed[i] = needed[i] || i == root || (root == Size && kind_of(code[i].op) == category::sink);
    if (!needed[i] || is_scalar(code[i], is_routine)) continue;
    const unsigned operands = code[i].op == opcode::fold ? 1 : arity_of(code[i].op);
    for (unsigned k = 0; k < operands; ++k) needed[code[i].operands[k]] = true;
  }
  id_list<Size> steps;
  for (ir::id i = 0; i < Size; ++i)
    if (needed[i] && kind_of(code[i].op) != category::sink) steps.add(i);
  return steps;
}

/// The parts of the `iterate` at `Loop`.
template <class Table, ir::id Loop>
struct loop_lists {
  static constexpr id_list<Table::size> listed(const std::vector<ir::id>& all, bool are_leaves = false) {
    id_list<Table::size> kept;
    for (const ir::id each : all)
      if (ir::is_loop_leaf(Table::at[each].op) == are_leaves) kept.add(each);
    return kept;
  }

  static constexpr auto carries = listed(ir::carries_of(Table::view, Loop));
  static constexpr auto leaves = listed(ir::body_of(Table::view, Loop), true);
  static constexpr auto steps = listed(ir::body_of(Table::view, Loop));
  static constexpr auto outcomes = listed(ir::outcomes_of(Table::view, Loop));
};
}  // namespace weft::detail::cpu
