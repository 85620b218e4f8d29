// Finds what a kernel does with each of its arrays.
#pragma once

#include <weft/ir/launch.hpp>
#include <weft/ir/scratch.hpp>

namespace weft::detail::ir {
struct array_use {
  bool read = false;
  bool written = false;
  bool replaced = false;  ///< it is not read, and every thread stores the whole of element `global_id.x`
  /// If it is touched at just one index, which is plain arithmetic on the thread's ids: a bit for each dimension whose
  /// id that has. Otherwise 0.
  unsigned own_dimensions = 0;
  id row = 0, column = 0;  ///< that index
};

constexpr bool is_global_x(const instruction& each) { return each.op == opcode::global_index && each.immediate == 0; }

/// Fills one of `uses` for each parameter.
constexpr void find_array_uses(table_view code, std::span<const parameter> parameters, array_use* uses) {
  constexpr unsigned not_plain = 8;
  const scratch<unsigned> dimensions(code.size());
  unsigned depth = 0;
  bool returned = false;
  for (id i = 0; i < code.size(); ++i) {
    const instruction& each = code[i];
    const opcode op = each.op;
    if (op == opcode::global_index || op == opcode::thread_index) dimensions.at[i] = 1U << each.immediate;
    else if (op == opcode::convert) dimensions.at[i] = dimensions.at[each.operands[0]];
    else if (op == opcode::add || op == opcode::subtract || op == opcode::multiply || op == opcode::flat)
      dimensions.at[i] = dimensions.at[each.operands[0]] | dimensions.at[each.operands[1]];
    else if (kind_of(op) != category::leaf) dimensions.at[i] = not_plain;
    depth = opens_block(op) ? depth + 1 : op == opcode::end ? depth - 1 : depth;
    returned |= op == opcode::return_;
    if (op != opcode::fetch && op != opcode::put && op != opcode::atomic) continue;

    const instruction& place = code[each.operands[0]];
    const instruction& array = code[place.operands[0]];
    if (array.op != opcode::input && array.op != opcode::output) continue;
    id row = 0, column = place.operands[1];
    const unsigned own = dimensions.at[column] < not_plain ? dimensions.at[column] : 0;
    if (code[column].op == opcode::flat) {
      row = code[column].operands[0];
      column = code[column].operands[1];
      if (const instruction& product = code[row]; product.op == opcode::multiply)
        row = product.operands[code[product.operands[0]].op == opcode::given ? 1 : 0];
    }
    array_use& use = uses[array.immediate];
    const bool agrees =
        !(use.read || use.written) || (use.own_dimensions != 0 && use.row == row && use.column == column);
    const bool replaces = op == opcode::put && depth == 0 && !returned && is_global_x(code[place.operands[1]]) &&
                          parameters[array.immediate].type->is_scalar();
    const bool read = use.read || op != opcode::put;
    use = {read,  use.written || op != opcode::fetch, !read && (use.replaced || replaces), agrees ? own : 0, row,
           column};
  }
}
}  // namespace weft::detail::ir
