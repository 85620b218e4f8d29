// How many bytes each value of a table takes in a vector. A condition has no size of its own: it takes one that needs
// few conversions, or 0 if it is a scalar.
#pragma once

#include <weft/cpu/steps.hpp>

namespace weft::detail::cpu {
/// The lanes that conditions on narrower columns are widened to, when their users are at least as wide.
inline constexpr unsigned word_size = 4;

template <std::size_t Size>
struct lane_sizes {
  unsigned of[Size] = {};
  bool widens[Size] = {};  ///< whether the value tests one narrow column against scalars, and so can take any size
  bool has_widened = false;

  constexpr lane_sizes(const ir::instruction* code, bool is_routine, bool may_widen = true) {
    for (std::size_t i = 0; i < Size; ++i) follow_operands(code, i, is_routine);
    // Widening a column as it is loaded is cheaper than widening the mask that it gives.
    for (std::size_t i = Size; may_widen && i-- > 0;) {
      const ir::instruction& each = code[i];
      const unsigned wanted = each.op == opcode::store || of[i] > word_size ? word_size : of[i];
      for (unsigned k = 0; k < arity_of(each.op); ++k)
        if (const ir::id operand = each.operands[k]; widens[operand] && of[operand] < wanted) {
          of[operand] = wanted;
          has_widened = true;
        }
    }
    for (std::size_t i = 0; i < Size; ++i)
      if (kind_of(code[i].op) == category::aggregate) of[i] = of[code[i].operands[0]];
  }

 private:
  constexpr void follow_operands(const ir::instruction* code, std::size_t i, bool is_routine) {
    const ir::instruction& each = code[i];
    if (kind_of(each.op) == category::aggregate) return;
    if (each.type != scalar::boolean) of[i] = size_of(each.type);
    if (each.type != scalar::boolean || is_scalar(each, is_routine)) return;
    if (ir::is_loop_leaf(each.op)) of[i] = word_size;
    unsigned varying = 0;
    for (unsigned k = 0; k < arity_of(each.op); ++k) {
      const ir::id operand = each.operands[k];
      if (of[operand] > of[i]) of[i] = of[operand];
      if (is_scalar(code[operand], is_routine)) continue;
      const bool is_narrow_column = code[operand].op == opcode::column && of[operand] < word_size;
      widens[i] = ++varying == 1 && (is_narrow_column || widens[operand]);
    }
  }
};
}  // namespace weft::detail::cpu
