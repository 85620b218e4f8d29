// Turns a kernel's checks into statements. A failed check matters only once a statement uses its value, so each
// statement gets a `require` for every check that feeds it, on condition that the selects in between choose it.
#pragma once

#include <weft/ir/passes/guard.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/scratch.hpp>

namespace weft::detail::ir {
class requirement_writer {
 public:
  constexpr explicit requirement_writer(table_view code)
      : code_(code.data()), cells_(code.size()), pending_(code.size()), due_(code.size()) {
    for (id i = 0; i < code.size(); ++i) copy(i);
  }

  recorder into;

 private:
  struct cell {
    value mapped;
    value needed;       ///< while it is pending: when the statement uses it
    id settled_by = 0;  ///< a statement that used it on every thread
    id required_by = 0;
  };

  /// Statements have settled their operands, so what they give cannot fault.
  constexpr void copy(id i) {
    const instruction& each = code_[i];
    cell* const cells = cells_.at;
    const value a = cells[each.operands[0]].mapped, b = cells[each.operands[1]].mapped,
                c = cells[each.operands[2]].mapped;
    const operation& described = describe(each.op);
    if (each.fallible && (described.kind == category::statement || each.op == opcode::variable)) settle(each);
    cells[i].mapped = each.op == opcode::check    ? a
                      : each.op == opcode::select ? choose(a, b, c)
                                                  : into.emit(each.op, each.type, described.arity > 0 ? a : value{},
                                                              described.arity > 1 ? b : value{},
                                                              described.arity > 2 ? c : value{}, each.immediate);
  }

  [[nodiscard]] constexpr bool still_holds(id statement) const {
    return statement != 0 && into.is_visible(statement - 1);
  }

  /// Notes that `operand` is used if `when`. The pending values stay in rising order.
  constexpr void need(id operand, value when) {
    cell& own = cells_.at[operand];
    const opcode op = code_[operand].op;
    if (!code_[operand].fallible || op == opcode::variable || kind_of(op) == category::statement ||
        still_holds(own.settled_by))
      return;
    if (own.needed.owner != nullptr) {
      own.needed = own.needed | when;
      return;
    }
    own.needed = when;
    id slot = pending_count_++;
    for (; slot > 0 && pending_.at[slot - 1] > operand; --slot) pending_.at[slot] = pending_.at[slot - 1];
    pending_.at[slot] = operand;
  }

  constexpr void settle(const instruction& statement) {
    cell* const cells = cells_.at;
    const value always = into.constant(true);
    const id here = into.leaf(opcode::variable, scalar::boolean).index + 1;  // marks the block, and is pruned
    for (unsigned k = 0; k < arity_of(statement.op); ++k) need(statement.operands[k], always);

    id due = 0;
    while (pending_count_ > 0) {
      const id i = pending_.at[--pending_count_];
      const instruction& each = code_[i];
      const value when = cells[i].needed;
      if (when.index == always.index) cells[i].settled_by = here;
      if (each.op == opcode::check) due_.at[due++] = i;
      else cells[i].needed = {};
      const value chosen = cells[each.operands[0]].mapped;
      for (unsigned k = 0; k < arity_of(each.op); ++k)
        if (code_[each.operands[k]].fallible)
          need(each.operands[k], each.op != opcode::select || k == 0 ? when : when & (k == 1 ? chosen : !chosen));
    }
    while (due > 0) {
      const id i = due_.at[--due];
      const instruction& check = code_[i];
      const value when = std::exchange(cells[i].needed, {});
      cell& condition = cells[check.operands[1]];
      if (still_holds(condition.required_by)) continue;
      if (when.index == always.index) condition.required_by = here;
      into.emit(opcode::require, scalar::boolean, condition.mapped | !when, cells[check.operands[2]].mapped, {},
                check.immediate & 0xffff'ffff);
    }
  }

  const instruction* code_;
  scratch<cell> cells_;
  scratch<id> pending_;
  scratch<id> due_;
  id pending_count_ = 0;
};

/// The kernel with `require` in place of `check`.
constexpr table with_requirements(table_view code) { return prune(requirement_writer(code).into.code()); }
}  // namespace weft::detail::ir
