#pragma once

#include <weft/ir/table.hpp>

#include <vector>

namespace weft::detail::ir {
/// The instructions, in order, that take a fold's two parameters to `root`. All else that they use is uniform.
constexpr std::vector<id> combining_steps(table_view code, id root) {
  std::vector<char> needed(root + 1, 0);
  needed[root] = 1;
  for (id i = root + 1; i-- > 0;)
    for (unsigned k = 0; needed[i] != 0 && k < arity_of(code[i].op); ++k) needed[code[i].operands[k]] = 1;

  std::vector<id> steps;
  for (id i = 0; i <= root; ++i)
    if (needed[i] != 0 && code[i].varies != variation::uniform) steps.push_back(i);
  return steps;
}
}  // namespace weft::detail::ir
