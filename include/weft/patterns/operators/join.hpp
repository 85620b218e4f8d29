// A join sorts the right side and searches it for each left row. Each result then finds its own left row, so a key
// with many matches does not fall to one thread.
#pragma once

#include <weft/patterns/operators/order.hpp>

namespace weft::detail::patterns {
/// How many of `rows` rows, more than none, are `early`. Those come first.
inline value partition_point(sketch& k, std::uint64_t rows, const row_function& early) {
  const value zero = k.into.constant(0U), count = k.number(rows), rounds = k.number(to_bits(std::bit_width(rows)));
  const ir::variable found(zero);
  ir::loop(zero, rounds, 1, [&](value round) {
    const value known = found.get(), next = ir::lesser(known + (1 << (rounds - round - 1)), count);
    found.set(ir::select(early(k, next - 1), next, known));
  });
  return found.get();
}

inline relation join(workshop& shop, const relation& left, const relation& right, std::size_t words, join_kind kind) {
  const auto left_keys = std::span(left.columns).first(words), right_keys = std::span(right.columns).first(words);
  relation matches = every_position(shop, right.rows);
  if (right.rows != 0) matches.columns[0] = sorted_positions(shop, right_keys, matches);
  const relation sorted = taken(shop, right_keys, right.rows, reading(matches.columns[0]));

  const array_ref firsts = shop.allocate(left.rows, sizeof(std::uint32_t));
  const array_ref counts = mapped(shop, "join_search", left.rows, scalar::u32, [&](sketch& k, value row) {
    const state key = state_at(k, left_keys, row);
    const auto bound = [&](bool is_upper) {
      if (right.rows == 0) return k.into.constant(0U);
      return partition_point(k, right.rows, [&](sketch&, value other) {
        const state theirs = state_at(k, sorted.columns, other);
        return is_upper ? !precedes(key, theirs) : precedes(theirs, key);
      });
    };
    const value first = bound(false);
    k.put(firsts, row, first);
    return bound(true) - first;
  });

  const device_scan sizes(shop, "join_offsets", left.rows, summing([&](sketch& k, value row) {
                            const value count = k.get(counts, row);
                            if (has_right_rows(kind)) return ir::greater(count, joined_rows(kind, 0));
                            return kind == join_kind::semi ? count != 0 : count == 0;
                          }));
  relation pairs = new_relation(shop, sizes.total(0, left.rows), has_right_rows(kind) ? 2 : 1);
  const array_ref offsets = shop.allocate(left.rows, sizeof(std::uint32_t));
  sizes.each([&](sketch& k, value row, const state& before, const state&) {
    k.put(offsets, row, ir::convert(scalar::u32, before[0]));
  });

  for_each(shop, "join", pairs.rows, [&](sketch& k, value pair) {
    const value row =
        partition_point(k, left.rows, [&](sketch&, value other) { return k.get(offsets, other) <= pair; }) - 1;
    k.put(pairs.columns[0], pair, row_number(k, left, words, row));
    if (!has_right_rows(kind)) return;
    const ir::variable other(k.into.constant(~bits{0}));
    ir::when(k.get(counts, row) != 0, [&] {
      const value rank = pair - k.get(offsets, row);
      other.set(row_number(k, right, words, k.get(matches.columns[0], k.get(firsts, row) + rank)));
    });
    k.put(pairs.columns[1], pair, other.get());
  });
  return pairs;
}
}  // namespace weft::detail::patterns
