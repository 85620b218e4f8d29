// Keeps a turn's thread alive: a `return_` ends only the message, and a fault only the turn.
#pragma once

#include <weft/ir/passes/prune.hpp>
#include <weft/ring/turn.hpp>

namespace weft::detail::rings {
/// A fault goes into the turn's outcome, so the table has no `require` left, and a resident kernel can report one.
class exit_writer {
 public:
  /// The first loop of `code` is that over the messages.
  constexpr exit_writer(ir::table_view code, unsigned board_position)
      : position_(board_position),
        may_linger_(shape_of(code).may_linger),
        mapped_(code.size()),
        blocks_(code.size()),
        top_(blocks_.at) {
    const ir::instruction* const source = code.data();
    for (ir::id i = 0; i < code.size(); ++i) {
      const ir::instruction& each = source[i];
      if (each.op == opcode::return_) leave(each.immediate == for_too_many_sends ? faults : returns);
      else if (each.op == opcode::require) require(each);
      else mapped_.at[i] = ir::replay(into, each, mapped_.at);
      if (opens_block(each.op)) open(each.op != opcode::begin_if);
      if (each.op == opcode::end) close();
    }
  }

  ir::recorder into;

 private:
  static constexpr int stays = 0, returns = 1, faults = 2;

  struct block {
    int loops = 0;  ///< around its body
    bool is_left = false;
  };

  constexpr void jump(opcode how) { into.leaf(how, scalar::boolean); }

  constexpr void open(bool is_loop) {
    top_[1] = {top_->loops + (is_loop ? 1 : 0)}, ++top_;
    if (!is_loop || top_->loops != 1) return;
    why_ = ir::unary(opcode::variable, into.constant(stays));
    if (!may_linger_) return;
    const ir::value flag =
        ir::place_in(into.leaf(opcode::output, scalar::u32, position_), into.constant(board::abandon));
    ir::when(ir::atomic({ir::update::load, memory_scope::system}, flag, into.constant(word{0})) != 0,
             [&] { jump(opcode::break_); });
  }

  constexpr void close() {
    const block ended = *top_--;
    if (!ended.is_left) return;
    if (top_->loops > 1) top_->is_left = true;
    if (ended.loops == top_->loops) return;
    const ir::value why = ir::unary(opcode::read, why_);
    ir::when(top_->loops > 1 ? why != stays : why == faults, [&] { jump(opcode::break_); });
    if (top_->loops == 1) ir::when(why == returns, [&] { jump(opcode::continue_); });
  }

  constexpr void leave(int why) {
    if (top_->loops == 1) return jump(why == returns ? opcode::continue_ : opcode::break_);
    into.emit(opcode::assign, scalar::i32, why_, into.constant(why));
    jump(opcode::break_);
    top_->is_left = true;
  }

  constexpr void require(const ir::instruction& each) {
    const ir::value holds = mapped_.at[each.operands[0]];
    if (ir::is_constant(holds) && definition(holds).immediate != 0) return;
    ir::when(!holds, [&] { report_fault(position_, each.immediate, mapped_.at[each.operands[1]]), leave(faults); });
  }

  unsigned position_;
  bool may_linger_;
  ir::scratch<ir::value> mapped_;
  ir::scratch<block> blocks_;
  block* top_;
  ir::value why_;  ///< the variable that says why inner loops are being left
};

template <class Table, unsigned BoardPosition>
struct contained {
  static constexpr std::size_t expected_size = 2 * Table::size + 64;
  static constexpr ir::table make() { return ir::prune(exit_writer(Table::view, BoardPosition).into.code()); }
};
}  // namespace weft::detail::rings
