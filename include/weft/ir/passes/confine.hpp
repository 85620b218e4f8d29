// Keeps each loop to the rows that use its result. Any other value can be computed for all rows and then dropped, but a
// row that is not selected may hold any trip count.
#pragma once

#include <weft/ir/loops.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>
#include <weft/ir/scratch.hpp>

#include <array>
#include <vector>

namespace weft::detail::ir {
/// In the immediate of an `iterate`.
inline constexpr bits confined = bits{1} << 63;

/// Confines one loop, within the first loop that has it in its body, or else within the whole table.
class loop_confiner {
 public:
  constexpr loop_confiner(table_view code, id loop)
      : all_(code),
        code_(code.data()),
        loop_(loop),
        end_(static_cast<id>(code.size())),
        open_(open_levels(code)),
        around_(lowest_level(open_[loop])),
        cells_(code.size()),
        plain_(code.size()) {
    for (id i = 0; i < end_; ++i) {
      const instruction& each = code_[i];
      cell& own = cells_.at[i];
      own.follows = i == loop;
      for (unsigned k = 0; i > loop && k < arity_of(each.op); ++k) own.follows |= cells_.at[each.operands[k]].follows;
      if (own.follows && each.op == opcode::iterate && level_of(each) == around_) end_ = i;
      else if (!is_sink(i)) copy(i);
    }
  }

  /// The rows that want the loop may depend on instructions after it, so all that follows from it is recorded again.
  constexpr table result() {
    const value rows = wanted_rows();
    const scratch<value> renewed(all_.size());
    value* mapped = renewed.at;
    for (id i = 0; i < end_; ++i)
      if (i == loop_) mapped[i] = confined_to(rows, mapped);
      else if (!cells_.at[i].follows) mapped[i] = plain_.at[i];
      else if (!is_sink(i)) mapped[i] = replay(into_, code_[i], mapped);
    if (around_ != 0) {
      plain_.at[end_] = replay(into_, code_[end_], mapped);
      mapped = plain_.at;
      for (id i = end_ + 1; i < all_.size(); ++i)
        if (!is_sink(i)) mapped[i] = replay(into_, code_[i], mapped);
    }
    for (id i = 0; i < all_.size(); ++i)
      if (is_sink(i)) replay(into_, code_[i], mapped);
    return prune(into_.code());
  }

 private:
  struct cell {
    bool follows = false;  ///< from the loop
    value may_hold = {};   ///< for a condition, as far as is known before the loop
    value may_fail = {};
    value wanted = {};  ///< the rows that use it; unset for none
  };

  [[nodiscard]] constexpr bool is_sink(id i) const { return kind_of(code_[i].op) == category::sink; }
  [[nodiscard]] constexpr bool is_known(id i) const { return !cells_.at[i].follows && (open_[i] & (around_ - 1)) == 0; }

  constexpr value confined_to(value rows, const value* mapped) {
    const instruction& loop = code_[loop_];
    return into_.emit(loop.op, loop.type, mapped[loop.operands[0]], mapped[loop.operands[1]], rows,
                      loop.immediate % loop_levels | confined);
  }

  constexpr void copy(id i) {
    const instruction& each = code_[i];
    if (!cells_.at[i].follows || around_ != 0) plain_.at[i] = replay(into_, each, plain_.at);
    if (each.type != scalar::boolean) return;
    const cell a = cells_.at[each.operands[0]], b = cells_.at[each.operands[1]], c = cells_.at[each.operands[2]];
    std::array<value, 2> may{always_, always_};
    if (is_known(i)) may = {plain_.at[i], !plain_.at[i]};
    else if (each.op == opcode::bit_not) may = {a.may_fail, a.may_hold};
    else if (each.op == opcode::bit_and) may = {a.may_hold & b.may_hold, a.may_fail | b.may_fail};
    else if (each.op == opcode::bit_or) may = {a.may_hold | b.may_hold, a.may_fail & b.may_fail};
    else if (each.op == opcode::select) may = {either(a, b.may_hold, c.may_hold), either(a, b.may_fail, c.may_fail)};
    cells_.at[i].may_hold = may[0];
    cells_.at[i].may_fail = may[1];
  }

  static constexpr value either(const cell& condition, value yes, value no) {
    const value first = condition.may_hold & yes;
    return first | (condition.may_fail & no);
  }

  constexpr void want(id i, value rows, value condition) {  // NOLINT(readability-make-member-function-const)
    cell& own = cells_.at[i];
    if (own.follows) own.wanted = own.wanted.owner == nullptr ? rows & condition : own.wanted | (rows & condition);
  }

  constexpr void want_state(id loop, value rows, value entered) {
    for (const id carry : carries_of(all_, loop)) {
      want(code_[carry].operands[0], rows, always_);
      want(code_[carry].operands[1], rows, entered);
    }
  }

  constexpr value wanted_rows() {
    if (around_ != 0)
      want_state(end_, into_.leaf(opcode::running, scalar::boolean, code_[end_].immediate % loop_levels), always_);
    for (id i = end_; --i > loop_;) {
      const instruction& each = code_[i];
      const auto [a, b, c] = each.operands;
      const value rows = is_sink(i) && around_ == 0 ? always_ : cells_.at[i].wanted;
      if (rows.owner == nullptr) continue;
      want(a, rows, each.op == opcode::store ? cells_.at[b].may_hold : always_);
      if (each.op == opcode::iterate) {
        want_state(i, rows, is_known(a) ? plain_.at[a] != 0 : always_);
        continue;
      }
      const bool selects = each.op == opcode::select;
      if (arity_of(each.op) > 1) want(b, rows, selects ? cells_.at[a].may_hold : always_);
      if (arity_of(each.op) > 2) want(c, rows, selects ? cells_.at[a].may_fail : always_);
    }
    const value rows = cells_.at[loop_].wanted;
    return rows.owner != nullptr ? rows : !always_;
  }

  table_view all_;
  const instruction* code_;
  id loop_;
  id end_;  ///< the loop around it, or the end of the table
  std::vector<bits> open_;
  bits around_;  ///< the level of the loop around it; 0 if there is none
  scratch<cell> cells_;
  scratch<value> plain_;  ///< each instruction, with the loop as it was
  recorder into_;
  value always_ = into_.constant(true);
};

constexpr bool is_unconfined(const instruction& each) {
  return each.op == opcode::iterate && (each.immediate & confined) == 0;
}

/// `no_id` if there is none.
constexpr id first_unconfined(table_view code) {
  for (id i = 0; i < code.size(); ++i)
    if (is_unconfined(code[i])) return i;
  return no_id;
}

/// A pruned table, with the last operand of each `iterate` set.
constexpr table confine_loops(table code) {
  while (first_unconfined(code) != no_id) code = loop_confiner(code, first_unconfined(code)).result();
  return code;
}
}  // namespace weft::detail::ir
