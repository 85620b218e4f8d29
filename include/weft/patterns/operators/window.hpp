// A window is the end of one block of its length and the start of the next: a scan backward, and one forward.
#pragma once

#include <weft/patterns/operators/scan.hpp>

namespace weft::detail::patterns {
inline relation window(workshop& shop, const relation& inputs, std::uint64_t length, const device_monoid& monoid) {
  const accumulation forward = monoid.over(inputs.columns);
  relation windows = new_relation(shop, inputs.rows - length + 1, forward.words);
  const row_function mirrored = [&](sketch& k, value row) { return k.number(inputs.rows - 1) - row; };
  const row_function starts_block = [&](sketch& k, value row) {
    const value size = k.number(length);
    return row / size * size == row;
  };
  const row_function ends_block = [&](sketch& k, value row) { return starts_block(k, mirrored(k, row) + 1); };

  device_scan(shop, "window_ends", inputs.rows, segmented(monoid.over(inputs.columns, mirrored), ends_block))
      .each([&](sketch& k, value row, const state&, const state& after) {
        const value first = mirrored(k, row);
        ir::when(first < k.number(windows.rows), [&] { put_state(k, windows.columns, first, after); });
      });
  device_scan(shop, "window", inputs.rows, segmented(forward, starts_block))
      .each([&](sketch& k, value row, const state&, const state& after) {
        const value reach = k.number(length - 1), first = row - reach, is_full = row >= reach;
        ir::when(is_full & !starts_block(k, first), [&] {
          const state earlier = state_at(k, windows.columns, first);
          put_state(k, windows.columns, first, forward.merge(k, earlier, {after.begin(), after.end() - 1}));
        });
      });
  return windows;
}
}  // namespace weft::detail::patterns
