// Takes each `require` of a kernel on trust. A place keeps a test only if a thread can pass it and never require that.
#pragma once

#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>
#include <weft/ir/scratch.hpp>

namespace weft::detail::ir {
class trusting_writer {
 public:
  constexpr explicit trusting_writer(table_view code) : code_(code.data()), cells_(code.size()), mapped_(code.size()) {
    const auto size = static_cast<id>(code.size());
    survey(size);
    for (id i = 0; i < size; ++i) copy(i);
  }

  recorder into;

 private:
  struct position {
    id run = 0;        ///< a thread at an instruction also comes to the later ones of its run
    id block_end = 0;  ///< of the innermost block around it
  };

  struct cell {
    position where;
    id requirement = 0;  ///< for a condition, the first `require` of it, and for that the next; 0 after the last
  };

  /// A run goes on past a block, unless something in that may jump.
  constexpr void survey(id size) {
    const scratch<position> open(size);
    position* top = open.at;
    id runs = 0;
    top->block_end = size;
    for (id i = size; i-- > 0;) {
      const instruction& each = code_[i];
      cells_.at[i].where = *top;
      if (each.op == opcode::require)
        cells_.at[i].requirement = std::exchange(cells_.at[each.operands[0]].requirement, i);
      else if (each.op == opcode::end) *++top = {++runs, i};
      else if (opens_block(each.op)) --top;
      else if (each.op == opcode::loop_while) top->run = ++runs;
      else if (each.op >= opcode::break_ && each.op <= opcode::return_)
        for (position* around = open.at; around <= top; ++around) around->run = ++runs;
    }
  }

  /// All of `test` or none: the CPU reads for any lane that passes it, even one that is not in the branch.
  constexpr value untrusted(id test, id place) {
    for (id i = cells_.at[test].requirement; i != 0; i = cells_.at[i].requirement) {
      const position there = cells_.at[i].where;
      if (i < place ? place < there.block_end : there.run == cells_.at[place].where.run) return into.constant(true);
    }
    if (code_[test].op != opcode::bit_and) return mapped_.at[test];
    const value first = untrusted(code_[test].operands[0], place);
    const value rest = first & untrusted(code_[test].operands[1], place);
    return is_constant(rest) ? rest : mapped_.at[test];
  }

  constexpr void copy(id i) {
    const instruction& each = code_[i];
    value* const mapped = mapped_.at;
    if (each.op == opcode::place)
      mapped[i] = into.emit(each.op, each.type, mapped[each.operands[0]], mapped[each.operands[1]],
                            untrusted(each.operands[2], i), each.immediate);
    else if (each.op != opcode::require) mapped[i] = replay(into, each, mapped);
  }

  const instruction* code_;
  scratch<cell> cells_;
  scratch<value> mapped_;
};

constexpr table without_requirements(table_view code) { return prune(trusting_writer(code).into.code()); }
}  // namespace weft::detail::ir
