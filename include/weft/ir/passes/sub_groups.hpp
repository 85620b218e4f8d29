// Does what a sub-group does together with shared memory and barriers, for a machine that has no sub-groups.
#pragma once

#include <weft/ir/launch.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/scratch.hpp>
#include <weft/ir/statements.hpp>

namespace weft::detail::ir {
/// A thread's number within its group, counted along x first.
constexpr value rank_in_group(recorder& into) {
  const auto index = [&](bits dimension) { return into.leaf(opcode::thread_index, scalar::i32, dimension); };
  const auto size = [&](bits dimension) { return into.leaf(opcode::group_size, scalar::i32, dimension); };
  const value plane = index(2) * size(1);
  const value row = plane + index(1);
  const value before = row * size(0);
  return before + index(0);
}

constexpr bool uses_sub_groups(table_view code) {
  for (const instruction& each : code)
    if (is_collective(each.op) && each.op != opcode::barrier) return true;
  return false;
}

constexpr table without_sub_groups(table_view code) {
  bool wide = false;
  for (const instruction& each : code) wide |= each.op == opcode::shuffle && size_of(each.type) == 8;
  recorder into;
  const value exchange = into.leaf(opcode::shared, wide ? scalar::u64 : scalar::u32, largest_group);
  const value rank = rank_in_group(into);
  const value first = rank & ~(sub_group_size - 1);
  const auto barrier = [&] { into.leaf(opcode::barrier, scalar::boolean); };
  const auto slot = [&](value index, scalar type) {
    return place_in(exchange, index, into.constant(true), type, {size_of(type)});
  };

  const scratch<value> mapped(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    const instruction& each = code[i];
    const value operand = mapped.at[each.operands[0]];
    if (each.op == opcode::shuffle) {
      put(slot(rank, unsigned_type(each.type)), encoding(operand));
      barrier();
      const value source = first + mapped.at[each.operands[1]];
      mapped.at[i] = reinterpret(each.type, fetch(slot(source, unsigned_type(each.type))));
    } else if (each.op == opcode::ballot) {
      put(slot(rank, scalar::u32), into.constant(0U));
      barrier();
      when(operand, [&] {
        const value bit = 1U << encoding(rank - first);
        atomic({update::bit_or, memory_scope::group}, slot(first, scalar::u32), bit);
      });
      barrier();
      mapped.at[i] = fetch(slot(first, scalar::u32));
    }
    if (each.op == opcode::shuffle || each.op == opcode::ballot) barrier();
    else if (each.op == opcode::sub_group_barrier) into.leaf(opcode::barrier, scalar::boolean, orders_global);
    else mapped.at[i] = replay(into, each, mapped.at);
  }
  return prune(into.code());
}
}  // namespace weft::detail::ir
