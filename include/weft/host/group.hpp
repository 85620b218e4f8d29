// Grouping: in a private table for each range of rows if the groups are few, and else by sorting. The ranges and the
// choice depend only on the data, so the thread count changes no bit of a float sum.
#pragma once

#include <weft/host/group_table.hpp>

namespace weft::detail::host::inline WEFT_BUILD {
inline std::uint64_t count_keys(const bits* first, const bits* last) {
  return static_cast<std::uint64_t>(std::count_if(first, last, [](bits position) { return position >= new_key; }));
}

/// Merges the ranges' groups, in the order of the ranges.
inline relation merged_groups(std::span<const std::vector<bits>> parts, std::size_t words, const monoid_loops& loops,
                              monoid_context& context) {
  const std::size_t width = words + loops.words;
  std::uint64_t count = 0;
  for (const std::vector<bits>& each : parts) count += each.size() / width;
  if (count == 0) return new_relation(0, width);
  const relation keyed = new_relation(count, words);
  const std::vector<bits*> keys = columns_of(keyed);
  std::vector<const bits*> entries;
  for (const std::vector<bits>& each : parts)
    for (const bits* entry = each.data(); entry != each.data() + each.size(); entry += width) {
      for (std::size_t k = 0; k < words; ++k) keys[k][entries.size()] = entry[k];
      entries.push_back(entry);
    }

  const relation sorted = position_sort::run({keys.data(), words}, count, nullptr, new_key);
  const bits *position = columns_of(sorted)[0], *const end = position + count;
  relation groups = new_relation(count_keys(position, end), width);
  const std::vector<bits*> outputs = columns_of(groups);
  std::vector<bits> whole(width);
  for (std::size_t group = 0; position != end; ++group) {
    std::copy_n(entries[*position++ - new_key], width, whole.begin());
    for (; position != end && *position < new_key; ++position)
      loops.merge(context, &whole[words], entries[*position] + words);
    for (std::size_t k = 0; k < width; ++k) outputs[k][group] = whole[k];
  }
  return groups;
}

/// Empty if the groups are too many.
inline std::optional<relation> group_in_tables(stream& rows, std::uint64_t count, std::size_t words,
                                               const monoid_loops& loops, monoid_context& context) {
  // Eight ranges or more for the threads, if they can be long enough to be worth a table each.
  const pieces parts{count,
                     std::clamp<std::size_t>(std::max(count >> 20, std::min<std::uint64_t>(count >> 16, 8)), 1, 256)};
  std::vector<std::vector<bits>> found(parts.count);
  std::atomic<bool> are_few = true;
  parts.each([&](std::size_t piece, std::uint64_t first, std::uint64_t last) {
    group_table table(words, loops, context, last - first);
    rows.each_batch(first, last, [&](const stream::reader& batch, std::uint64_t, std::size_t kept) {
      if (!table.add(batch, kept)) are_few = false;
      return are_few.load(std::memory_order_relaxed);
    });
    if (are_few) found[piece] = table.groups();
  });
  if (!are_few) return std::nullopt;
  rows.raise_fault();
  return merged_groups(found, words, loops, context);
}

/// Adds up runs of sorted rows, a batch at a time.
class run_adder {
 public:
  run_adder(const relation& rows, std::size_t words, const monoid_loops& loops, monoid_context& context,
            const relation& groups)
      : rows_(rows), words_(words), loops_(loops), context_(context), outputs_(columns_of(groups)) {}

  /// `first` has a new key, which is that of the group numbered `group`, and so has `last` unless it is the end.
  void run(const bits* first, const bits* last, std::uint64_t group) const {
    const std::size_t width = loops_.words, inputs = columns_.size() - words_;
    std::vector<bits> none(width), states((batch + 1) * width), room(inputs * batch);
    std::vector<const void*> gathered;
    for (std::size_t k = 0; k < inputs; ++k) gathered.push_back(&room[k * batch]);
    loops_.start(context_, none.data());

    // Slot 0 has the group that the batch before left open. Settling that would let the batches change a sum.
    for (const bits* from = first; from != last;) {
      const std::size_t count = std::min(batch, static_cast<std::size_t>(last - from));
      bits slots[batch], heads[batch + 1];
      std::size_t opened = 0;
      for (std::size_t row = 0; row < count; ++row) heads[opened] = from[row], slots[row] = opened += from[row] >> 63;
      for (std::size_t k = 0; k < columns_.size(); ++k)
        if (k < words_) gather(k, heads, opened, outputs_[k] + group);
        else gather(k, from, count, &room[(k - words_) * batch]);
      for (std::size_t k = 0; k < width; ++k)
        for (std::size_t slot = 1; slot <= opened; ++slot) states[slot * width + k] = none[k];
      loops_.add(context_, states.data(), slots, 0, opened + 1, gathered.data(), 0, count);
      loops_.settle(context_, states.data(), from + count == last ? opened + 1 : opened);
      for (std::size_t k = 0; k < width; ++k) {
        for (std::size_t slot = from == first ? 1 : 0; slot <= opened; ++slot)
          outputs_[words_ + k][group + slot - 1] = states[slot * width + k];
        states[k] = states[opened * width + k];
      }
      from += count;
      group += opened;
    }
  }

 private:
  static constexpr std::size_t batch = stream::batch_rows;

  void gather(std::size_t column, const bits* positions, std::size_t count, void* output) const {
    const unsigned size = rows_.columns[column].element_size;
    host::gather(columns_[column], size, {positions, count}, ~new_key, output, size);
  }

  const relation& rows_;
  std::size_t words_;
  const monoid_loops& loops_;
  monoid_context& context_;
  std::vector<char*> columns_ = columns_of<char>(rows_);
  std::vector<bits*> outputs_;
};

inline relation group_by_sorting(const relation& rows, std::size_t words, const monoid_loops& loops,
                                 monoid_context& context) {
  const relation sorted = position_sort::run({columns_of(rows).data(), words}, rows.rows, nullptr, new_key);
  const bits *const positions = columns_of(sorted)[0], *const end = positions + rows.rows;
  const pieces parts = pieces::for_threads(rows.rows);
  const auto start = [&](std::uint64_t row) {
    return std::find_if(positions + row, end, [](bits each) { return each >= new_key; });
  };
  std::vector<std::uint64_t> offsets(parts.count);
  parts.each([&](std::size_t piece, std::uint64_t first, std::uint64_t last) {
    offsets[piece] = count_keys(positions + first, positions + last);
  });
  relation groups = new_relation(to_offsets(offsets), words + loops.words);
  const run_adder adder(rows, words, loops, context, groups);
  parts.each([&](std::size_t piece, std::uint64_t first, std::uint64_t last) {
    adder.run(start(first), start(last), offsets[piece]);
  });
  return groups;
}

/// As `operators::group`, but it takes the rows as they are computed.
inline relation group(const feed& source, placement place, std::size_t words, const monoid_loops& loops) {
  stream rows(source);
  monoid_context context{rows.sources()};
  std::optional<relation> groups = group_in_tables(rows, source.rows, words, loops, context);
  if (!groups) {
    context.faulted = false;
    groups = group_by_sorting(stored_rows(source, place), words, loops, context);
  }
  context.raise_fault();
  return *std::move(groups);
}

/// As `operators::spread`.
inline relation spread(const feed& source, const relation& groups, std::uint64_t size, const monoid_loops& loops) {
  const stream rows(source);
  monoid_context context{rows.sources()};
  std::vector<bits> none(loops.words);
  loops.start(context, none.data());
  relation all = new_relation(size, loops.words);
  const std::vector<bits*> inputs = columns_of(groups), outputs = columns_of(all);
  for (std::size_t k = 0; k < loops.words; ++k) {
    std::fill_n(outputs[k], size, none[k]);
    for (std::size_t group = 0; group < groups.rows; ++group) outputs[k][inputs[0][group]] = inputs[1 + k][group];
  }
  return all;
}
}  // namespace weft::detail::host::inline WEFT_BUILD
