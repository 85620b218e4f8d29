// Drops the instructions that nothing needs.
#pragma once

#include <weft/ir/simplify.hpp>
#include <weft/ir/table.hpp>

#include <utility>
#include <vector>

namespace weft::detail::ir {
/// The instructions that feed `root`, with `root` last. With no root, those that feed a sink or a statement,
/// other than an assignment to a variable that nothing reads.
constexpr table prune(table_view code, id root = no_id) {
  const instruction* const source = code.data();
  const std::size_t size = root == no_id ? code.size() : root + 1;
  std::vector<id> storage(size, 0);
  id* const place = storage.data();  // at first, whether each is needed; then where it went

  std::size_t needed = 0;
  // A loop may read a variable above the assignment, which one pass from the end has then passed over.
  for (bool again = true; std::exchange(again, false);) {
    needed = 0;
    bool skipped = false;
    for (std::size_t i = size; i-- > 0;) {
      const instruction& each = source[i];
      const operation& described = describe(each.op);
      const bool is_root = described.kind == category::sink || described.kind == category::statement;
      if (each.op == opcode::assign && place[each.operands[0]] == 0) skipped = true;
      else if (root == no_id ? is_root : i == root) place[i] = 1;
      if (place[i] == 0) continue;
      ++needed;
      again |= each.op == opcode::read && place[each.operands[0]] == 0 && skipped;
      for (unsigned k = 0; k < described.arity; ++k) place[each.operands[k]] = 1;
    }
  }

  table kept(needed, instruction{});
  instruction* const target = kept.data();
  id next = 0;
  for (std::size_t i = 0; i < size; ++i) {
    if (place[i] == 0) continue;
    target[next] = source[i];
    for (unsigned k = 0; k < arity_of(source[i].op); ++k) target[next].operands[k] = place[source[i].operands[k]];
    place[i] = next++;
  }
  return kept;
}
}  // namespace weft::detail::ir
