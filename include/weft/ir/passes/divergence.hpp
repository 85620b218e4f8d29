// Finds which of a kernel's values can differ between threads, and where threads can part ways.
#pragma once

#include <weft/ir/launch.hpp>
#include <weft/ir/scratch.hpp>

namespace weft::detail::ir {
/// The threads that are compared: those of a group, or those of a group that differ only along x.
enum class among : std::uint8_t { group, row };

class divergence {
 public:
  struct facts {
    bool varies = false;          ///< among the threads that compute it; for a variable, that may read it
    bool parts = false;           ///< for a loop: whether some threads may leave it, or an iteration, before others
    bool continues = false;       ///< for a loop: whether it has a `continue_`
    bool has_collective = false;  ///< for a block
    bool after_return = false;    ///< some threads may have returned while others have not
    id parted = 0;  ///< the innermost block around it that only some threads may be in; 0 if there is none
    id end = 0;     ///< for a block
  };

  /// The first instruction must not open a block. What is read from one place is the same for all, or else it is a
  /// race.
  constexpr divergence(table_view code, among threads)
      : code_(code), threads_(threads), facts_(code.size()), open_(code.size()) {
    while (std::exchange(changed_, false)) scan();
  }

  constexpr const facts& operator[](id i) const { return facts_.at[i]; }

  /// Whether all threads reach the instruction together, if any does.
  [[nodiscard]] constexpr bool converges_at(id i) const {
    return facts_.at[i].parted == 0 && !facts_.at[i].after_return;
  }

 private:
  struct block {
    id begin = 0;
    id loop = 0;
    id parted = 0;
  };

  constexpr void raise(bool& fact) {
    changed_ |= !fact;
    fact = true;
  }

  [[nodiscard]] constexpr bool is_source(const instruction& each) const {
    return each.op == opcode::thread_index || each.op == opcode::global_index
               ? threads_ == among::group || each.immediate == 0
               : each.op == opcode::local || each.op == opcode::atomic || each.op == opcode::call ||
                     each.op == opcode::pure_call || each.op == opcode::clock || each.op == opcode::shuffle ||
                     each.op == opcode::ballot;
  }

  constexpr void scan() {
    facts* const all = facts_.at;
    const instruction* const code = code_.data();
    block* top = open_.at;
    bool returned = false;
    for (id i = 0; i < code_.size(); ++i) {
      const instruction& each = code[i];
      const unsigned arity = arity_of(each.op);
      const bool varies = (arity > 0 && all[each.operands[0]].varies) || (arity > 1 && all[each.operands[1]].varies) ||
                          (arity > 2 && all[each.operands[2]].varies);
      all[i].parted = top->parted, all[i].after_return |= returned;
      if (each.op < opcode::assign || each.op > opcode::ballot) all[i].varies |= varies || is_source(each);
      else control(i, varies, top, returned);
    }
  }

  constexpr void control(id i, bool varies, block*& top, bool& returned) {
    facts* const all = facts_.at;
    const instruction& each = code_[i];
    const bool leaves_loop = each.op == opcode::loop_while || each.op == opcode::break_ || each.op == opcode::continue_;
    if (each.op == opcode::assign) {
      if (varies || top->parted > each.operands[0]) raise(all[each.operands[0]].varies);
    } else if (each.op == opcode::begin_if) {
      top[1] = {i, top->loop, varies ? i : top->parted};
      ++top;
    } else if (opens_block(each.op)) {
      all[i].varies = each.op == opcode::begin_for && all[each.operands[0]].varies;
      all[i].parts |= varies;
      returned |= all[i].after_return;
      top[1] = {i, i, all[i].parts ? i : top->parted};
      ++top;
    } else if (each.op == opcode::end) {
      all[top->begin].end = i;
      if (returned && top->begin == top->loop) raise(all[top->loop].after_return);
      --top;
    } else if (leaves_loop) {
      all[top->loop].continues |= each.op == opcode::continue_;
      if (varies || top->parted > top->loop) raise(all[top->loop].parts);
    } else if (each.op == opcode::return_) {
      returned |= top->parted != 0;
    } else {
      all[i].varies = is_source(each);
      for (const block* around = top; around != open_.at; --around) all[around->begin].has_collective = true;
    }
  }

  table_view code_;
  among threads_;
  scratch<facts> facts_;
  scratch<block> open_;
  bool changed_ = true;
};

/// Whether every thread of a group reaches each barrier, shuffle and ballot, if any does.
constexpr bool collectives_converge(table_view code) {
  bool any = false;
  for (const instruction& each : code) any |= is_collective(each.op);
  if (!any) return true;
  const divergence threads(code, among::group);
  for (id i = 0; i < code.size(); ++i)
    if (is_collective(code[i].op) && !threads.converges_at(i)) return false;
  return true;
}
}  // namespace weft::detail::ir
