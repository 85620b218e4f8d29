#pragma once

#include <weft/ir/kernel.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/statements.hpp>

namespace weft::detail::ir {
/// The function behind `report`. It needs only 32-bit atomics, so threads past 2^32 count as one.
inline table fault_reporter() {
  recorder into;
  const auto take = [&](opcode op, scalar type, extra which) { return into.leaf(op, type, static_cast<bits>(which)); };
  const value faults = take(opcode::output, scalar::u32, extra::faults);
  const value thread = take(opcode::argument, scalar::u64, extra::thread);
  const value why = take(opcode::argument, scalar::u32, extra::cause);
  const value index = take(opcode::argument, scalar::u64, extra::index);

  const value rank = ~convert(scalar::u32, lesser(thread, 0xffff'fffeU));
  when(atomic({update::max}, place_in(faults, into.constant(0)), rank) < rank, [&] {
    const value entry = atomic({update::add}, place_in(faults, into.constant(1)), into.constant(1U));
    when(entry < most_fault_entries, [&] {
      const value start = convert(scalar::i32, entry * fault_entry_words + fault_header_words);
      int next = 0;
      for (const value word : {thread, thread >> 32, why, index, index >> 32}) {
        const value place = place_in(faults, start + next++);
        put(place, convert(scalar::u32, word));
      }
    });
  });
  return prune(into.code());
}
}  // namespace weft::detail::ir
