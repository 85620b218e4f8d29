// Drops the instructions that nothing needs.
#pragma once

#include <weft/ir/simplify.hpp>
#include <weft/ir/table.hpp>

#include <vector>

namespace weft::detail::ir {
/// The instructions that feed `root`, with `root` last. With no root, those that feed a sink or a statement.
constexpr table prune(table_view code, id root = no_id) {
  const instruction* const source = code.data();
  const std::size_t size = root == no_id ? code.size() : root + 1;
  std::vector<id> storage(size, 0);
  id* const place = storage.data();  // at first, whether each is needed; then where it went

  std::size_t needed = 0;
  for (std::size_t i = size; i-- > 0;) {
    const category kind = kind_of(source[i].op);
    if (root == no_id ? kind == category::sink || kind == category::statement : i == root) place[i] = 1;
    if (place[i] == 0) continue;
    ++needed;
    for (unsigned k = 0; k < arity_of(source[i].op); ++k) place[source[i].operands[k]] = 1;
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
