// What a kernel's lambda records into.
#pragma once

#include <weft/expr/expression.hpp>
#include <weft/ir/launch.hpp>

#include <vector>

namespace weft::detail::simt {
/// What only running the lambda can show. kernel/transcript.hpp has the message for each.
enum class mistake : std::uint8_t {
  none,
  refused,
  outside_loop,
  outside_scope,
  no_effect,
  empty_body,
  field_index,
  shuffle_width,
  atomic_on_own_array,
  divergent_barrier,
  too_many_attachments,
  not_a_function,
  wrong_message
};

inline constexpr std::size_t most_attachments = 64;

class recording : public expr::lowering {
 public:
  ir::attachment attachments[most_attachments];
  std::size_t attached = 0;

  // No block may be the first instruction, so that 0 can stand for none.
  constexpr recording() { into.constant(true); }

  static constexpr recording& of(expr::lowering* state) { return static_cast<recording&>(*state); }

  constexpr void note(mistake found) { mistake_ = mistake_ == mistake::none ? found : mistake_; }
  [[nodiscard]] constexpr mistake first_mistake() const {
    return refused ? mistake::refused : into.has_stray_operand() ? mistake::outside_scope : mistake_;
  }

  template <expr::operand Operand>
  constexpr ir::value lower(const Operand& operand) {
    return expr::lower_now(*this, expr::operand_traits<Operand>::tree(operand));
  }

  constexpr bits attach(const ir::attachment& wanted) {
    for (std::size_t i = 0; i < attached; ++i)
      if (attachments[i].address == wanted.address) return i;
    if (attached == most_attachments) return note(mistake::too_many_attachments), 0;
    attachments[attached] = wanted;
    return attached++;
  }

  /// Gives the variable's number.
  constexpr ir::id declare(ir::value initial) {
    const ir::value place = ir::unary(opcode::variable, initial);
    variables_.push_back({place, initial, place.index});
    return static_cast<ir::id>(variables_.size() - 1);
  }

  /// Where every path passes the last assignment or read, and no loop comes between, the value is known already. So
  /// a variable that is only a copy, as a device function's parameter is, costs nothing.
  constexpr ir::value read(ir::id number) {
    cell& own = variables_[number];
    if (!into.is_visible(own.known_at) || own.known_at < loop_) {
      own.known = ir::unary(opcode::read, own.place);
      own.known_at = own.known.index;
    }
    return own.known;
  }

  constexpr void assign(ir::id number, ir::value next) {
    cell& own = variables_[number];
    own = {own.place, next, into.emit(opcode::assign, next.type, own.place, next).index};
  }

  /// Records `body` as that of the loop that `begin` opens, and ends it.
  constexpr void loop(ir::value begin, std::invocable auto body) {
    const ir::id around = std::exchange(loop_, begin.index);
    body();
    loop_ = around;
    into.leaf(opcode::end, scalar::boolean);
  }

  constexpr void leave_iteration(opcode how) {
    if (loop_ == 0) note(mistake::outside_loop);
    into.leaf(how, scalar::boolean);
  }

 private:
  struct cell {
    ir::value place;
    ir::value known;
    ir::id known_at;
  };

  std::vector<cell> variables_;
  ir::id loop_ = 0;
  mistake mistake_ = mistake::none;
};
}  // namespace weft::detail::simt
