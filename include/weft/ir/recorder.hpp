// Builds a table one operation at a time, during compilation or at run time.
#pragma once

#include <weft/ir/simplify.hpp>
#include <weft/ir/table.hpp>

#include <utility>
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
    delete[] hidden_;
  }

  constexpr value emit(opcode op, scalar type, value a = {}, value b = {}, value c = {}, bits immediate = 0) {
    return emit({op, type, {a.index, b.index, c.index}, immediate, least_variation(op)});
  }

  /// The value changes with `next.varies` at least, and with all that its operands change with.
  constexpr value emit(instruction next) {
    if (commutes(next.op) && goes_second(next.operands[0], next.operands[1]))
      next = {next.op, next.type, {next.operands[1], next.operands[0]}, next.immediate, next.varies};
    fold_constants(code_, next);
    const id same = equivalent(code_, next);
    return {this, same != no_id ? same : intern(next), next.type};
  }

  /// Records an operation whose value is the same on every row, whatever its operands are.
  constexpr value emit_uniform(opcode op, scalar type, value a = {}, value b = {}, bits immediate = 0) {
    return {this, intern({op, type, {a.index, b.index}, immediate}, false), type};
  }

  constexpr value leaf(opcode op, scalar type, bits immediate = 0) {
    return {this, intern({op, type, {}, immediate, least_variation(op)}), type};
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

  constexpr value at(id index) { return {this, index, code_[index].type}; }
  [[nodiscard]] constexpr id size() const { return size_; }

  /// Whether an instruction is outside every block that has ended.
  [[nodiscard]] constexpr bool is_visible(id index) const { return !hidden_[index]; }
  /// Whether some operand was not visible.
  [[nodiscard]] constexpr bool has_stray_operand() const { return has_stray_operand_; }

 private:
  static constexpr id buckets = 128;

  static constexpr variation least_variation(opcode op) {
    return kind_of(op) == category::primitive || op == opcode::constant || op == opcode::argument || op == opcode::check
               ? variation::uniform
           : op == opcode::parameter ? variation::parameter
                                     : variation::row;
  }

  [[nodiscard]] constexpr bool goes_second(id a, id b) const {
    const bool a_is_constant = code_[a].op == opcode::constant;
    return a_is_constant != (code_[b].op == opcode::constant) ? a_is_constant : a > b;
  }

  static constexpr id bucket_of(const instruction& next) {
    const bits mixed = (next.immediate ^ next.immediate >> 29) + next.operands[0] * bits{31} +
                       next.operands[1] * bits{961} + static_cast<bits>(next.op) * 7;
    return static_cast<id>(mixed % 127);
  }

  constexpr id intern(instruction next, bool follows_operands = true) {
    const operation& described = describe(next.op);
    const bool pure = described.kind < category::sink;
    next.fallible = next.op == opcode::check;
    for (unsigned k = 0; k < described.arity; ++k) {
      const instruction& operand = code_[next.operands[k]];
      if (operand.varies > next.varies && follows_operands && described.kind != category::aggregate)
        next.varies = operand.varies;
      next.fallible |= operand.fallible;
      has_stray_operand_ |= hidden_[next.operands[k]];
    }

    id& head = heads_[bucket_of(next)];
    if (pure)
      for (id link = head; link != 0; link = links_[link - 1])
        if (code_[link - 1].operands[0] == next.operands[0] && code_[link - 1] == next) return link - 1;

    if (next.op == opcode::end) leave_block();
    if (size_ == capacity_) grow();
    code_[size_] = next;
    links_[size_] = head;
    if (pure) head = size_ + 1;
    if (opens_block(next.op)) {
      links_[size_] = block_;
      block_ = size_;
    }
    return size_++;
  }

  /// Forgets the values of the innermost block, which code after it cannot see.
  constexpr void leave_block() {
    for (id i = size_; i-- > block_;) {
      if (!hidden_[i] && kind_of(code_[i].op) < category::sink) heads_[bucket_of(code_[i])] = links_[i];
      hidden_[i] = true;
    }
    block_ = links_[block_];
  }

  constexpr void grow() {
    capacity_ = capacity_ == 0 ? 32 : 4 * capacity_;
    auto* const code = new instruction[capacity_];
    auto* const links = new id[capacity_];
    auto* const hidden = new bool[capacity_]();
    for (id i = 0; i < size_; ++i) code[i] = code_[i], links[i] = links_[i], hidden[i] = hidden_[i];
    delete[] std::exchange(code_, code);
    delete[] std::exchange(links_, links);
    delete[] std::exchange(hidden_, hidden);
  }

  // Bare arrays, because std::vector takes several times as many steps of constant evaluation.
  instruction* code_ = nullptr;
  id* links_ = nullptr;  ///< one more than the next instruction in the same bucket; for a block, the block around it
  bool* hidden_ = nullptr;
  id heads_[buckets] = {};  ///< one more than the newest instruction in each bucket
  id size_ = 0;
  id capacity_ = 0;
  id block_ = 0;
  bool has_stray_operand_ = false;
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
