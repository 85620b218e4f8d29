// What the interpreter of kernels works out about a table before it runs any thread.
#pragma once

#include <weft/ir/launch.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail::check {
class outline {
 public:
  struct facts {
    ir::id partner = 0;      ///< a block's end; the block that an end closes; the loop that a jump acts on
    ir::id last_use = 0;     ///< the last statement that the value feeds; 0 if there is none
    bool may_spin = false;   ///< the outermost loop in which a thread could wait for another, or a block around it
    std::size_t offset = 0;  ///< of a shared array or a thread's own, in bytes
  };

  std::size_t shared_bytes = 0;  ///< of the fixed arrays
  std::size_t local_bytes = 0;
  unsigned smallest_access = sizeof(bits);
  std::vector<ir::id> fetches;  ///< that feed a statement

  explicit outline(ir::table_view code) : facts_(code.size()) {
    find_uses(code);
    find_blocks(code);
    for (ir::id i = 0; i < code.size(); ++i) {
      const ir::instruction& each = code[i];
      if (each.op == opcode::place) smallest_access = std::min(smallest_access, size_of(each.type));
      if (each.op == opcode::fetch && facts_[i].last_use != 0) fetches.push_back(i);
      if (each.op != opcode::shared && each.op != opcode::local) continue;
      std::size_t& taken = each.op == opcode::shared ? shared_bytes : local_bytes;
      facts_[i].offset = taken;
      taken += ir::padded(each.immediate * size_of(each.type));
    }
    for (ir::id i = 0; i < code.size(); ++i) {
      if (code[i].op != opcode::begin_loop || !polls(code, i)) continue;
      for (ir::id around = 0; around <= i; ++around)
        facts_[around].may_spin |= opens_block(code[around].op) && facts_[around].partner > i;
      i = facts_[i].partner;
    }
  }

  const facts& operator[](ir::id i) const { return facts_[i]; }

  /// Whether the instruction uses its operands where it stands. Any other only passes them on.
  static constexpr bool consumes(opcode op) { return kind_of(op) == category::statement || op == opcode::variable; }

 private:
  void find_uses(ir::table_view code) {
    for (auto i = static_cast<ir::id>(code.size()); i-- > 0;)
      for (unsigned k = 0; k < arity_of(code[i].op); ++k) {
        ir::id& last = facts_[code[i].operands[k]].last_use;
        last = std::max(last, consumes(code[i].op) ? i : facts_[i].last_use);
      }
  }

  void find_blocks(ir::table_view code) {
    std::vector<ir::id> blocks, loops;
    for (ir::id i = 0; i < code.size(); ++i) {
      const opcode op = code[i].op;
      if (opens_block(op)) blocks.push_back(i);
      if (op == opcode::begin_for || op == opcode::begin_loop) loops.push_back(i);
      if (op >= opcode::loop_while && op <= opcode::continue_) facts_[i].partner = loops.back();
      if (op != opcode::end) continue;
      const ir::id begin = blocks.back();
      facts_[i].partner = begin;
      facts_[begin].partner = i;
      blocks.pop_back();
      if (code[begin].op != opcode::begin_if) loops.pop_back();
    }
  }

  /// Whether a loop uses what an atomic gives, and its threads do not go round together.
  [[nodiscard]] bool polls(ir::table_view code, ir::id loop) const {
    bool found = false;
    for (ir::id i = loop; i < facts_[loop].partner; ++i) {
      if (ir::is_collective(code[i].op)) return false;
      found |= code[i].op == opcode::atomic && facts_[i].last_use != 0;
    }
    return found;
  }

  std::vector<facts> facts_;
};
}  // namespace weft::detail::check
