// Gives each value of a loop a register in a bank of its type. Values that are never needed at once share one: the
// compiler's work grows with the square of their number.
#pragma once

#include <weft/cpu/steps.hpp>

#include <bit>

namespace weft::detail::cpu {
/// A place and a list of arguments hold nothing: what uses them uses their operands.
constexpr bool is_transparent(opcode op) { return op == opcode::place || op == opcode::join; }

constexpr bool ends_straight_run(opcode op) {
  return (op >= opcode::begin_if && op <= opcode::barrier) || op == opcode::retire;
}

/// One for each type of number, and then one for each size of a condition's lanes, 0 included.
inline constexpr unsigned number_banks = static_cast<unsigned>(scalar::f64) + 1, bank_count = number_banks + 5;

template <std::size_t Size>
struct seating {
  unsigned bank[Size] = {}, seat[Size] = {};
  unsigned seats[bank_count] = {};
  ir::id example[bank_count] = {};
  id_list<bank_count> banks;

  /// `values` rise.
  constexpr seating(const ir::instruction* code, const unsigned* lane_size, const id_list<Size>& values) {
    ir::id last_use[Size] = {}, next[Size] = {};  // `next` and the two heads link lists, each by one more than a value
    ir::id ending_at[Size + 1] = {}, vacant[bank_count] = {};
    find_last_uses(code, last_use);
    for (ir::id k = 0, passed = 0; k < values.size; ++k) {
      const ir::id i = values.at[k];
      for (; passed < i; ++passed)
        while (const ir::id link = ending_at[passed])
          ending_at[passed] = std::exchange(next[link - 1], std::exchange(vacant[bank[link - 1]], link));
      const unsigned own = bank[i] = code[i].type != scalar::boolean
                                         ? static_cast<unsigned>(code[i].type)
                                         : number_banks + static_cast<unsigned>(std::bit_width(lane_size[i]));
      if (seats[own] == 0) banks.add(own), example[own] = i;
      if (const ir::id link = vacant[own]) seat[i] = seat[link - 1], vacant[own] = next[link - 1];
      else seat[i] = seats[own]++;
      next[i] = std::exchange(ending_at[last_use[i]], i + 1);
    }
  }

 private:
  /// An instruction may read its operands' operands, as a fused multiply does. What is needed past a jump, by an
  /// aggregate or a sink, or anywhere in a table with an `iterate`, is kept to the end.
  static constexpr void find_last_uses(const ir::instruction* code, ir::id* last_use) {
    constexpr ir::id end = Size;
    const bool iterates = ir::contains({code, Size}, opcode::iterate);
    ir::id direct[Size] = {};
    for (ir::id i = Size, run_end = end; i-- > 0;) {
      const ir::instruction& each = code[i];
      const operation& described = describe(each.op);
      if (ends_straight_run(each.op) || described.kind == category::sink) run_end = i;
      if (last_use[i] < i) last_use[i] = i;
      if (last_use[i] >= run_end || iterates) last_use[i] = end;
      const bool is_late = described.kind == category::aggregate || described.kind == category::sink;
      const ir::id reach = is_late ? end : direct[i] > i ? direct[i] : i;
      const ir::id own = is_late || is_transparent(each.op) ? reach : i;
      for (unsigned k = 0; k < described.arity; ++k) {
        const ir::id operand = each.operands[k];
        if (direct[operand] < own) direct[operand] = own;
        if (last_use[operand] < reach) last_use[operand] = reach;
      }
    }
  }
};
}  // namespace weft::detail::cpu
