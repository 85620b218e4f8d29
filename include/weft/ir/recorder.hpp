// Builds a table one operation at a time, during compilation or at run time.
#pragma once

#include <weft/ir/simplify.hpp>
#include <weft/ir/table.hpp>

#include <vector>

namespace weft::detail::ir {
class recorder;

/// A value in the table that a recorder is building.
struct value {
  recorder* owner = nullptr;
  id index = 0;
  scalar type = scalar::boolean;
};

/// Appends instructions, folding constants and merging equal subexpressions as it goes.
class recorder {
 public:
  constexpr recorder() = default;
  recorder(const recorder&) = delete;
  recorder& operator=(const recorder&) = delete;
  constexpr ~recorder() {
    delete[] code_;
    delete[] links_;
  }

  constexpr value emit(opcode op, scalar type, value a = {}, value b = {}, value c = {}, bits immediate = 0) {
    instruction next{op, type, {a.index, b.index, c.index}, immediate};
    if (commutes(op) && goes_second(a.index, b.index)) next = {op, type, {b.index, a.index}};
    fold_constants(code_, next);
    const id same = equivalent(code_, next);
    return {this, same != no_id ? same : intern(next), type};
  }

  constexpr value leaf(opcode op, scalar type, bits immediate = 0) {
    return {this, intern({op, type, {}, immediate}), type};
  }
  constexpr value constant(scalar type, bits immediate) { return leaf(opcode::constant, type, immediate); }
  template <element T>
  constexpr value constant(T number) {
    return constant(scalar_of<T>, to_bits(number));
  }

  constexpr instruction operator[](value of) const { return code_[of.index]; }
  constexpr value operand(value of, unsigned k) {
    const id index = code_[of.index].operands[k];
    return {this, index, code_[index].type};
  }

  /// What has been recorded; valid until the next instruction.
  [[nodiscard]] constexpr table_view code() const { return {code_, size_}; }

 private:
  static constexpr id buckets = 128;

  [[nodiscard]] constexpr bool goes_second(id a, id b) const {
    const bool a_is_constant = code_[a].op == opcode::constant;
    return a_is_constant != (code_[b].op == opcode::constant) ? a_is_constant : a > b;
  }

  static constexpr id bucket_of(const instruction& next) {
    const bits mixed = (next.immediate ^ next.immediate >> 29) + next.operands[0] * bits{31} +
                       next.operands[1] * bits{961} + static_cast<bits>(next.op) * 7;
    return static_cast<id>(mixed % 127);
  }

  constexpr id intern(instruction next) {
    const category kind = kind_of(next.op);
    const bool pure = kind != category::statement && kind != category::sink;
    const bool uniform = kind == category::primitive || next.op == opcode::constant || next.op == opcode::argument ||
                         next.op == opcode::check;
    next.varies = uniform ? variation::uniform : next.op == opcode::parameter ? variation::parameter : variation::row;
    next.fallible = next.op == opcode::check;
    for (unsigned k = 0; k < arity_of(next.op); ++k) {
      const instruction& operand = code_[next.operands[k]];
      if (operand.varies > next.varies && kind != category::aggregate) next.varies = operand.varies;
      next.fallible = next.fallible || operand.fallible;
    }

    id& head = heads_[bucket_of(next)];
    if (pure)
      for (id link = head; link != 0; link = links_[link - 1])
        if (code_[link - 1] == next) return link - 1;

    if (next.op == opcode::end) leave_block();
    if (size_ == capacity_) grow();
    code_[size_] = next;
    links_[size_] = head;
    if (pure) head = size_ + 1;
    if (next.op == opcode::begin_if || next.op == opcode::begin_for) {
      links_[size_] = block_;
      block_ = size_;
    }
    return size_++;
  }

  /// Forgets the values of the innermost block, which code after it cannot see.
  constexpr void leave_block() {
    for (id& head : heads_)
      while (head > block_) head = links_[head - 1];
    block_ = links_[block_];
  }

  constexpr void grow() {
    capacity_ = capacity_ == 0 ? 32 : 4 * capacity_;
    auto* const code = new instruction[capacity_];
    auto* const links = new id[capacity_];
    for (id i = 0; i < size_; ++i) {
      code[i] = code_[i];
      links[i] = links_[i];
    }
    delete[] code_;
    delete[] links_;
    code_ = code;
    links_ = links;
  }

  // Bare arrays, because std::vector takes several times as many steps of constant evaluation.
  instruction* code_ = nullptr;
  id* links_ = nullptr;     ///< one more than the next instruction in the same bucket; for a block, the block around it
  id heads_[buckets] = {};  ///< one more than the newest instruction in each bucket
  id size_ = 0;
  id capacity_ = 0;
  id block_ = 0;
};

constexpr instruction definition(value of) { return (*of.owner)[of]; }
constexpr bool is_constant(value of) { return definition(of).op == opcode::constant; }
constexpr bool is_uniform(value of) { return definition(of).varies == variation::uniform; }

/// Records `each` of another table, whose earlier instructions have become `mapped`.
constexpr value replay(recorder& into, const instruction& each, const value* mapped) {
  const unsigned arity = arity_of(each.op);
  return into.emit(each.op, each.type, arity > 0 ? mapped[each.operands[0]] : value{},
                   arity > 1 ? mapped[each.operands[1]] : value{}, arity > 2 ? mapped[each.operands[2]] : value{},
                   each.immediate);
}
}  // namespace weft::detail::ir
