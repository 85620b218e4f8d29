#pragma once

#include <weft/ir/kernel.hpp>
#include <weft/ir/passes/prune.hpp>
#include <weft/ir/statements.hpp>

namespace weft::detail::ir {
/// The function behind `report`. It needs only 32-bit atomics, so threads past 2^32 count as one. If `rolled`, it
/// has one store, in a loop: lavapipe spends time on each store of a branch that no thread takes.
inline table fault_reporter(bool rolled) {
  recorder into;
  const auto take = [&](opcode op, scalar type, extra which) { return into.leaf(op, type, static_cast<bits>(which)); };
  const value faults = take(opcode::output, scalar::u32, extra::faults);
  const value thread = take(opcode::argument, scalar::u64, extra::thread);
  const value why = take(opcode::argument, scalar::u32, extra::cause);
  const value index = take(opcode::argument, scalar::u64, extra::index);

  const value rank = ~convert(scalar::u32, lesser(thread, 0xffff'fffeU));
  when(atomic({update::max}, place_in(faults, into.constant(0)), rank) < rank, [&] {
    const value entry = atomic({update::add}, place_in(faults, into.constant(1)), into.constant(1U));
    const value has_room = entry < most_fault_entries;
    when(rolled ? into.constant(true) : has_room, [&] {
      const value start = convert(scalar::i32, entry * fault_entry_words + fault_header_words);
      const value words[] = {thread, thread >> 32, why, index, index >> 32}, zero = into.constant(0);
      if (rolled)
        return loop(zero, select(has_room, fault_entry_words, zero), 1, [&](value position) {
          value chosen = convert(scalar::u32, words[0]);
          for (unsigned k = 1; k < fault_entry_words; ++k) {
            const value word = convert(scalar::u32, words[k]);
            chosen = select(position == k, word, chosen);
          }
          put(place_in(faults, start + position), chosen);
        });
      int next = 0;
      for (const value word : words) {
        const value place = place_in(faults, start + next++);
        put(place, convert(scalar::u32, word));
      }
    });
  });
  return prune(into.code());
}
}  // namespace weft::detail::ir
