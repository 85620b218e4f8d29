// What the printer needs to know of how a table's values are used.
#pragma once

#include <weft/ir/kernel.hpp>
#include <weft/ir/passes/precision.hpp>

#include <algorithm>
#include <string_view>
#include <vector>

namespace weft::detail::codegen {
class uses {
 public:
  /// If it `repeats_products`, one that may fuse with an addition is written out wherever it is used.
  uses(ir::table_view code, bool repeats_products) : code_(code), facts_(code.size()) {
    for (std::size_t i = code.size(); i-- > 0;) {
      const ir::instruction& each = code[i];
      const std::size_t printed_at = may_nest(i) ? std::max(facts_[i].last, i) : i;
      for (unsigned k = 0; k < arity_of(each.op); ++k) {
        facts& operand = facts_[each.operands[k]];
        operand.count += is_repeated(each, k) || (facts_[i].fuses && facts_[i].count > 1) ? 2U : 1U;
        operand.fuses |= repeats_products && ir::may_contract(each, code[each.operands[k]]);
        operand.user = i;
        operand.last = std::max(operand.last, printed_at);
      }
      if (each.op == opcode::place) facts_[each.operands[2]].stem = "inside";
      if (each.op == opcode::report && !ir::checks_loops(each)) name_fault(i);
    }
  }

  [[nodiscard]] bool is_unused(std::size_t i) const { return facts_[i].count == 0; }

  /// The first instruction that uses a value.
  [[nodiscard]] const ir::instruction& user_of(std::size_t i) const { return code_[facts_[i].user]; }

  /// Whether nothing else shares the line where it is last used.
  [[nodiscard]] bool is_condition(std::size_t i) const {
    const ir::instruction& user = code_[facts_[i].last];
    return (user.op == opcode::begin_if || user.op == opcode::loop_while) && user.operands[0] == i;
  }

  /// What a value is for, as the start of its name, or else `usual`.
  [[nodiscard]] std::string_view stem(std::size_t i, std::string_view usual) const {
    return facts_[i].stem.empty() ? usual : facts_[i].stem;
  }

  /// Whether it has no name in any case. A wide that was loaded never changes, so reading a lane of it can wait.
  [[nodiscard]] bool must_nest(std::size_t i) const {
    return code_[i].op == opcode::lane || code_[i].op == opcode::join || code_[i].op == opcode::place;
  }

  /// Whether its text may stand inside that of what uses it.
  [[nodiscard]] bool may_nest(std::size_t i) const {
    const bool pure = kind_of(code_[i].op) == category::primitive || code_[i].op == opcode::flat;
    return must_nest(i) || (pure && facts_[i].count <= 1) || facts_[i].fuses;
  }

  /// Whether a variable keeps what `read` gave for as long as that is used, so that its name can stand for the value.
  [[nodiscard]] bool is_current(std::size_t read) const {
    const std::size_t last = facts_[read].last;
    unsigned depth = 0;  // within the outermost loop that has begun since, which may repeat a use after an assignment
    for (std::size_t i = read + 1; i <= last || depth > 0; ++i) {
      const ir::instruction& each = code_[i];
      if (each.op == opcode::assign && each.operands[0] == code_[read].operands[0] && (i < last || depth > 0))
        return false;
      if (opens_block(each.op) && (depth > 0 || each.op != opcode::begin_if)) ++depth;
      if (each.op == opcode::end && depth > 0) --depth;
    }
    return true;
  }

 private:
  struct facts {
    unsigned count = 0;
    std::size_t user = 0;
    std::size_t last = 0;  ///< the last instruction whose text may hold this one's
    bool fuses = false;
    std::string_view stem;
  };

  static bool is_repeated(const ir::instruction& each, unsigned operand) {
    return each.op == opcode::lesser || each.op == opcode::greater || (each.op == opcode::begin_for && operand > 0);
  }

  void name_fault(std::size_t report) {
    facts_[code_[report].operands[0]].stem = "thread";
    if (code_[report + 1].op != opcode::end) return;  // the thread returns, and keeps no state
    std::size_t atomic = report, assign = report;
    while (code_[atomic].op != opcode::atomic) --atomic;
    while (code_[assign].op != opcode::assign) ++assign;
    const auto [place, read, unused] = code_[atomic].operands;
    facts_[code_[place].operands[0]].stem = "first_fault";
    facts_[code_[read].operands[0]].stem = "phase";
    facts_[code_[assign].operands[0]].stem = "faulted";
  }

  ir::table_view code_;
  std::vector<facts> facts_;
};
}  // namespace weft::detail::codegen
