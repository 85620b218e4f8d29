// A hash join. The right rows are listed by key, and each left row looks its own up.
#pragma once

#include <weft/host/key_table.hpp>
#include <weft/host/sort.hpp>

#include <optional>

namespace weft::detail::host::inline WEFT_BUILD {
/// The rows of a keyed relation, listed by key. Keys that are close index the lists themselves.
class key_index {
 public:
  key_index(const relation& keyed, std::size_t words) {
    const std::vector<bits*> columns = columns_of(keyed);
    const word_range range = words == 1 ? word_range::of(columns[0], keyed.rows) : word_range{};
    const relation hashed_slots = new_relation(keyed.rows, 1);
    const bits* slots = columns[0];
    if (range.least <= range.greatest && (range.greatest - range.least) / 4 <= keyed.rows) {
      base_ = range.least;
      size_ = range.greatest - range.least + 1;
    } else {
      hashed_.emplace(words, keyed.rows);
      hashed_->insert(columns.data(), 0, keyed.rows, columns_of(hashed_slots)[0]);
      slots = columns_of(hashed_slots)[0];
      size_ = hashed_->size();
    }

    // Each list's start moves to its end as it is filled, and so becomes the start of the next.
    lists_ = new_relation(size_ + 2, 1);
    members_ = new_relation(keyed.rows, 1);
    starts_ = columns_of(lists_)[0];
    bits *const next = starts_ + 1, *const members = numbers_ = columns_of(members_)[0];
    const bits base = base_;
    std::fill_n(starts_, size_ + 2, 0);
    for (std::uint64_t row = 0; row < keyed.rows; ++row) ++next[slots[row] - base];
    to_offsets({next, size_ + 1});
    for (std::uint64_t row = 0; row < keyed.rows; ++row)
      members[next[slots[row] - base]++] = columns.size() > words ? columns[words][row] : row;
  }

  /// Stores the slot of each row's key at that row of `slots`.
  void find(const bits* const* keys, std::uint64_t row, std::uint64_t last, bits* slots) const {
    const bits base = base_, size = size_;
    if (hashed_) hashed_->find(keys, row, last, slots);
    for (const bits* const found = hashed_ ? slots : keys[0]; row < last; ++row)
      slots[row] = std::min(found[row] - base, size);
  }

  /// The numbers of the rows that have a slot's key.
  [[nodiscard]] std::span<const bits> operator[](bits slot) const {
    return {numbers_ + starts_[slot], numbers_ + starts_[slot + 1]};
  }

 private:
  bits base_ = 0;
  bits size_ = 0;  ///< also the slot of every absent key
  std::optional<key_table> hashed_;
  relation lists_, members_;
  bits *starts_ = nullptr, *numbers_ = nullptr;
};

/// As `operators::join`. It counts first, so a result that cannot fit is refused before any of it is made.
inline relation join(const relation& left, const relation& right, std::size_t words, join_kind kind) {
  const key_index index(right, words);
  const std::vector<bits*> columns = columns_of(left);
  const relation found = new_relation(left.rows, 1);
  bits* const slots = columns_of(found)[0];
  const pieces parts = pieces::for_threads(left.rows);
  std::vector<std::uint64_t> offsets(parts.count);
  parts.each([&](std::size_t piece, std::uint64_t row, std::uint64_t last) {
    index.find(columns.data(), row, last, slots);
    std::uint64_t count = 0;
    for (; row < last; ++row) count += joined_rows(kind, index[slots[row]].size());
    offsets[piece] = count;
  });

  relation pairs = new_relation(to_offsets(offsets), has_right_rows(kind) ? 2 : 1);
  const std::vector<bits*> outputs = columns_of(pairs);
  parts.each([&](std::size_t piece, std::uint64_t row, std::uint64_t last) {
    for (std::uint64_t place = offsets[piece]; row < last; ++row) {
      const std::span<const bits> matches = index[slots[row]];
      for (std::uint64_t k = 0, count = joined_rows(kind, matches.size()); k < count; ++k, ++place) {
        outputs[0][place] = columns.size() > words ? columns[words][row] : row;
        if (has_right_rows(kind)) outputs[1][place] = matches.empty() ? ~bits{0} : matches[k];
      }
    }
  });
  return pairs;
}
}  // namespace weft::detail::host::inline WEFT_BUILD
