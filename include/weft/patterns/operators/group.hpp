// Grouping: in a private table for each thread if the keys are few and close, and else by sorting. Neither uses an
// atomic, so float sums repeat bit for bit.
#pragma once

#include <weft/patterns/operators/order.hpp>

namespace weft::detail::patterns {
inline relation group_by_sorting(workshop& shop, const relation& rows, std::size_t words, const device_monoid& monoid) {
  const auto keys = std::span(rows.columns).first(words);
  const array_ref positions = sorted_positions(shop, keys, every_position(shop, rows.rows));
  const array_ref heads = mapped(shop, "group_heads", rows.rows + 1, scalar::u8, [&](sketch& k, value row) {
    const value count = k.number(rows.rows);
    const state before = state_at(k, keys, k.get(positions, ir::greater(row, 1) - 1));
    const value differs = precedes(before, state_at(k, keys, k.get(positions, ir::lesser(row, count - 1))));
    const value is_first = row == 0;
    return differs | is_first | (row == count);
  });
  const row_function is_head = [&](sketch& k, value row) { return ir::cast(scalar::boolean, k.get(heads, row)); };
  const accumulation states = monoid.over(std::span(rows.columns).subspan(words), reading(positions));
  const device_scan scan(shop, "group", rows.rows, segmented(states, is_head));
  relation groups = new_relation(shop, scan.total(states.words, rows.rows), words + states.words);
  scan.each([&](sketch& k, value row, const state&, const state& after) {
    ir::when(is_head(k, row + 1), [&] {
      state all = state_at(k, keys, k.get(positions, row));
      all.insert(all.end(), after.begin(), after.end());
      put_state(k, groups.columns, after.back() - 1, all);
    });
  });
  return groups;
}

inline relation group_in_tables(workshop& shop, const relation& rows, const narrowing& range,
                                const device_monoid& monoid) {
  const accumulation states = monoid.over(std::span(rows.columns).subspan(1));
  const std::uint32_t slots = 1U << range.width, threads = shop.target.group_size;
  const division split(shop, rows.rows, threads, 16 * slots);
  const std::uint32_t tables = split.groups * threads;
  const relation entries = new_relation(shop, std::uint64_t{tables} * slots, states.words);

  // A GPU's neighbouring threads have neighbouring entries; a CPU's keep out of each other's cache lines.
  const auto entry = [&](sketch& k, value table, value slot) {
    return threads == 1 ? table * k.number(slots) + slot : slot * k.number(tables) + table;
  };
  sketch adding(shop, split);
  const value own = adding.group * threads + adding.thread, zero = adding.into.constant(0U);
  const state none = states.start(adding);
  ir::loop(zero, adding.number(slots), 1,
           [&](value slot) { put_state(adding, entries.columns, entry(adding, own, slot), none); });
  adding.each_row([&](value row) {
    const value place =
        entry(adding, own, ir::convert(scalar::u32, range.narrow(adding, adding.get(rows.columns[0], row))));
    put_state(adding, entries.columns, place, states.step(adding, state_at(adding, entries.columns, place), row));
  });
  adding.launch("group_tables");

  const auto slot_of = [&](sketch& k, value row) { return row / k.number(tables); };
  const auto table_of = [&](sketch& k, value row) {
    const value slot = slot_of(k, row);
    return row - slot * k.number(tables);
  };
  accumulation merging = states;
  merging.step = [&](sketch& k, const state& before, value row) {
    const value table = table_of(k, row);
    return states.merge(k, before, state_at(k, entries.columns, entry(k, table, slot_of(k, row))));
  };
  const row_function is_head = [&](sketch& k, value row) { return table_of(k, row) == 0; };
  const relation merged = new_relation(shop, slots, 1 + states.words);
  device_scan(shop, "merge_tables", entries.rows, segmented(merging, is_head))
      .each([&](sketch& k, value row, const state&, state after) {
        ir::when(is_head(k, row + 1), [&] {
          const value slot = after.back() - 1;
          after.insert(after.begin(), range.widen(k, slot));
          put_state(k, merged.columns, slot, after);
        });
      });
  const relation used =
      rows_where(shop, slots, [&](sketch& k, value slot) { return k.get(merged.columns[1], slot) != 0; });
  return taken(shop, merged.columns, used.rows, reading(used.columns[0]));
}

inline relation group(workshop& shop, const relation& rows, std::size_t words, const device_monoid& monoid) {
  if (words == 1) {
    const narrowing range(shop, rows.rows, reading(rows.columns[0]));
    if (range.width <= (shop.target.group_size == 1 ? 14U : 6U)) return group_in_tables(shop, rows, range, monoid);
  }
  return group_by_sorting(shop, rows, words, monoid);
}

inline relation spread(workshop& shop, const relation& groups, std::uint64_t size, const device_monoid& monoid) {
  const accumulation states = monoid.over({});
  relation all = new_relation(shop, size, states.words);
  for_each(shop, "empty_groups", size, [&](sketch& k, value row) { put_state(k, all.columns, row, states.start(k)); });
  for_each(shop, "spread_groups", groups.rows, [&](sketch& k, value row) {
    const state both = state_at(k, groups.columns, row);
    put_state(k, all.columns, both[0], {both.begin() + 1, both.end()});
  });
  return all;
}
}  // namespace weft::detail::patterns
