// Finds which of a kernel's results may rightly differ from run to run: those that depend on the order of atomics, on
// the clock or on an impure function, by their values or by control flow.
#pragma once

#include <weft/check/outline.hpp>

#include <utility>
#include <vector>

namespace weft::detail::check {
class unspecified {
 public:
  /// Arguments are the same storage if `arrays` has one address for them.
  unspecified(ir::table_view code, const outline& shape, void* const* arrays)
      : code_(code), shape_(shape), facts_(code.size()) {
    for (ir::id i = 0; i < code.size(); ++i) {
      ir::id& storage = facts_[i].storage;
      if (!is_argument(code[i])) storage = i;
      else
        while (!is_argument(code[storage]) || arrays[code[storage].immediate] != arrays[code[i].immediate]) ++storage;
    }
    while (std::exchange(changed_, false)) scan();
  }

  /// Whether what an argument holds in the end may differ, by more than the rounding of its atomic sums.
  [[nodiscard]] bool argument(std::size_t parameter) const {
    for (ir::id i = 0; i < code_.size(); ++i)
      if (is_argument(code_[i]) && code_[i].immediate == parameter) return facts_[facts_[i].storage].varies;
    return false;
  }

  /// Whether it may differ which thread faults, if any.
  [[nodiscard]] bool faults() const { return faults_; }

 private:
  struct facts {
    bool varies = false;  ///< for a variable or an array, its contents; for a block, who runs it
    ir::id storage = 0;
    unsigned updates = 0;  ///< for an array, a bit for each kind of atomic that changes it
    bool rounds = false;   ///< for an array, whether atomics add floats to it
  };

  static constexpr bool is_argument(const ir::instruction& each) {
    return each.op == opcode::input || each.op == opcode::output;
  }

  void raise(bool& fact, bool condition) { changed_ |= condition && !std::exchange(fact, true); }

  facts& array_of(const ir::instruction& access) {
    return facts_[facts_[code_[access.operands[0]].operands[0]].storage];
  }

  void scan() {
    std::vector<ir::id> blocks;
    for (ir::id i = 0; i < code_.size(); ++i) {
      const ir::instruction& each = code_[i];
      const opcode op = each.op;
      const bool path = i > first_return_ || (!blocks.empty() && facts_[blocks.back()].varies);
      bool varies = path && outline::consumes(op);
      for (unsigned k = op == opcode::place ? 1 : 0; k < arity_of(op); ++k) varies |= facts_[each.operands[k]].varies;
      faults_ |= varies && each.fallible && outline::consumes(op);

      if (op == opcode::assign) raise(facts_[each.operands[0]].varies, varies);
      else if (op == opcode::put) raise(array_of(each).varies, varies);
      else if (op == opcode::atomic) update(each, varies);
      else if (op == opcode::fetch) varies |= array_of(each).varies || array_of(each).rounds;
      else if (op >= opcode::loop_while && op <= opcode::continue_) raise(facts_[shape_[i].partner].varies, varies);
      else if (op == opcode::return_ && varies) leave(blocks, i);
      raise(facts_[i].varies, varies || op == opcode::atomic || op == opcode::clock || op == opcode::call);
      if (opens_block(op)) blocks.push_back(i);
      if (op == opcode::end) blocks.pop_back();
    }
  }

  /// Updates of one kind give the same in any order, but for those that overwrite.
  void update(const ir::instruction& atomic, bool varies) {
    const ir::update what = ir::atomic_form::of(atomic).what;
    if (what == ir::update::load) return;
    facts& array = array_of(atomic);
    array.updates |= 1U << to_bits(what);
    raise(array.rounds, what == ir::update::add && is_float(atomic.type));
    raise(array.varies, varies || what >= ir::update::exchange || !std::has_single_bit(array.updates));
  }

  /// A return decides all that follows it, and the later iterations of the loops around it.
  void leave(const std::vector<ir::id>& blocks, ir::id i) {
    first_return_ = std::min(first_return_, i);
    for (const ir::id each : blocks) raise(facts_[each].varies, code_[each].op != opcode::begin_if);
  }

  ir::table_view code_;
  const outline& shape_;
  std::vector<facts> facts_;
  ir::id first_return_ = ir::no_id;
  bool faults_ = false;
  bool changed_ = true;
};
}  // namespace weft::detail::check
