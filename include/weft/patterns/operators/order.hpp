// Sorting, and the first rows of a sort.
#pragma once

#include <weft/ir/rules/keys.hpp>
#include <weft/patterns/operators/radix.hpp>

namespace weft::detail::patterns {
inline array_ref narrowed(workshop& shop, std::uint64_t rows, const narrowing& range, const row_function& word) {
  return mapped(shop, "sort_keys", rows, range.width <= 32 ? scalar::u32 : scalar::u64,
                [&](sketch& k, value row) { return range.narrow(k, word(k, row)); });
}

/// Puts `positions`, a column of u32, in the order of the keys at them.
inline array_ref sorted_positions(workshop& shop, std::span<const array_ref> keys, relation positions) {
  for (std::size_t word = keys.size(); word-- > 0;) {
    const row_function code = [&](sketch& k, value row) { return k.get(keys[word], k.get(positions.columns[0], row)); };
    const narrowing range(shop, positions.rows, code);
    if (range.width == 0) continue;
    const array_ref narrow = narrowed(shop, positions.rows, range, code);
    positions.columns[0] = radix_sort::run(shop, positions.rows, {narrow, positions.columns[0]}, range.width)[1];
  }
  return positions.columns[0];
}

inline relation every_position(workshop& shop, std::uint64_t rows, std::uint64_t stride = 1) {
  return {rows / stride, {mapped(shop, "positions", rows / stride, scalar::u32, [=](sketch& k, value row) {
            return row * k.number(stride);
          })}};
}

/// Whether one key comes before another.
inline value precedes(const state& a, const state& b) {
  value earlier = a.back() < b.back();
  for (std::size_t word = a.size() - 1; word-- > 0;) {
    const value tied = (a[word] == b[word]) & earlier;
    earlier = (a[word] < b[word]) | tied;
  }
  return earlier;
}

/// The number of the row of a keyed relation that is at `position`.
inline value row_number(sketch& k, const relation& keyed, std::size_t words, value position) {
  return keyed.columns.size() > words ? k.get(keyed.columns[words], position) : ir::convert(scalar::u64, position);
}

/// The k-th row of a sample is no earlier than the k-th of all, so only the rows up to it need sorting. With a sample
/// of sqrt(rows * k), those are about as many.
inline relation candidates(workshop& shop, std::span<const array_ref> keys, std::uint64_t rows, std::uint64_t wanted) {
  const std::uint64_t stride = (bits{1} << std::bit_width(rows / wanted) / 2) - 1;  // odd, as data's periods seldom are
  if (stride < 3) return every_position(shop, rows);
  const array_ref sample = sorted_positions(shop, keys, every_position(shop, rows, stride));
  return rows_where(shop, rows, [&](sketch& k, value row) {
    const value last = k.get(sample, k.number(wanted - 1));
    state bound = state_at(k, keys, last), own = state_at(k, keys, row);
    bound.push_back(last), own.push_back(row);
    return !precedes(bound, own);
  });
}

inline relation order(workshop& shop, const relation& keyed, std::size_t words, std::uint64_t wanted) {
  const auto keys = std::span(keyed.columns).first(words);
  wanted = std::min(wanted, keyed.rows);
  const array_ref positions = sorted_positions(shop, keys, candidates(shop, keys, keyed.rows, wanted));
  return {wanted, {mapped(shop, "row_numbers", wanted, scalar::u64, [&](sketch& k, value row) {
            return row_number(k, keyed, words, k.get(positions, row));
          })}};
}

inline void sort_values(workshop& shop, const relation& values, scalar type, direction way, const relation& output) {
  const row_function code = [&](sketch& k, value row) {
    return ir::key_code(k.get(values.columns[0], type, row), way);
  };
  if (output.rows < values.rows) {
    const relation first =
        order(shop, {values.rows, {mapped(shop, "codes", values.rows, scalar::u64, code)}}, 1, output.rows);
    return for_each(shop, "top_values", output.rows, [&](sketch& k, value row) {
      k.put(output.columns[0], row, k.get(values.columns[0], k.get(first.columns[0], row)));
    });
  }
  const narrowing range(shop, values.rows, code);
  const array_ref sorted =
      radix_sort::run(shop, values.rows, {narrowed(shop, values.rows, range, code)}, range.width)[0];
  for_each(shop, "sorted_values", values.rows, [&](sketch& k, value row) {
    const value word = range.widen(k, k.get(sorted, row));
    k.put(output.columns[0], row, ir::key_from(type, way == direction::ascending ? word : ~word));
  });
}
}  // namespace weft::detail::patterns
