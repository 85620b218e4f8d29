// Exempts from `fast_math` all that goes into a `precise`.
#pragma once

#include <weft/ir/loops.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/primitives.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::detail::ir {
/// The immediate of an operation that is rounded as it would be without `fast_math`.
inline constexpr bits exactly = 1;
/// The immediate of a routine or a primitive that is the platform's own, in a kernel that is otherwise exact.
inline constexpr bits loosely = 2;

/// Whether `fast_math` may change what an instruction gives.
constexpr bool feels_fast_math(const instruction& each) {
  return kind_of(each.op) == category::routine ||
         (is_float(each.type) &&
          (each.op == opcode::add || each.op == opcode::subtract || each.op == opcode::multiply));
}

/// Whether `fast_math` may fuse `each` with `operand`.
constexpr bool may_contract(const instruction& each, const instruction& operand) {
  return is_float(each.type) && (each.op == opcode::add || each.op == opcode::subtract) &&
         operand.op == opcode::multiply && each.immediate != exactly && operand.immediate != exactly;
}

/// The table without `precise`. What feeds one, through variables and loops but not through memory, is done `exactly`.
constexpr table spread_precision(table_view recorded) {
  table code(recorded.begin(), recorded.end());
  std::vector<char> feeds(code.size(), 0);
  for (bool again = true; std::exchange(again, false);)
    for (std::size_t i = code.size(); i-- > 0;) {
      const instruction& each = code[i];
      if (each.op == opcode::precise || (each.op == opcode::assign && feeds[each.operands[0]] != 0)) feeds[i] = 1;
      for (unsigned k = 0; feeds[i] != 0 && k < arity_of(each.op); ++k)
        again |= std::exchange(feeds[each.operands[k]], 1) == 0;
      // A loop's state is tied to its `carry` by the immediate.
      for (std::size_t j = i; feeds[i] != 0 && each.op == opcode::carried && j < code.size(); ++j)
        if (code[j].op == opcode::carry && code[j].immediate == each.immediate)
          again |= std::exchange(feeds[j], 1) == 0;
    }

  for (std::size_t i = 0; i < code.size(); ++i) {
    instruction& each = code[i];
    if (feeds[i] != 0 && feels_fast_math(each)) each.immediate = exactly;
    for (unsigned k = 0; k < arity_of(each.op); ++k)
      if (code[each.operands[k]].op == opcode::precise) each.operands[k] = code[each.operands[k]].operands[0];
  }
  return prune(code);
}

inline bool has_exact_part(table_view code) {
  return std::ranges::any_of(code, [](const auto& each) { return feels_fast_math(each) && each.immediate == exactly; });
}

/// What `fast_math` allows, spelled out for a compiler that contracts nothing. OpenCL has no way to exempt one
/// operation that every compiler heeds.
inline table contract(table_view code) {
  recorder into;
  std::vector<value> mapped(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    instruction each = code[i];
    if (kind_of(each.op) == category::routine && each.immediate != exactly) each.immediate = loosely;
    const auto [a, b, unused] = each.operands;
    const auto added = [&](value term) { return each.op == opcode::add ? term : -term; };
    const auto factor = [&](id product, unsigned k) { return mapped[code[product].operands[k]]; };
    const auto fused = [&](value x, value y, value z) { return into.emit(opcode::fma, x.type, x, y, z, loosely); };
    mapped[i] = may_contract(each, code[a])   ? fused(factor(a, 0), factor(a, 1), added(mapped[b]))
                : may_contract(each, code[b]) ? fused(added(factor(b, 0)), factor(b, 1), mapped[a])
                                              : replay(into, each, mapped.data());
  }
  return prune(into.code());
}
}  // namespace weft::detail::ir
