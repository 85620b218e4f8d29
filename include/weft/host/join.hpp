// A hash join. The right rows are listed by key, and each left row looks its own up as it is computed.
#pragma once

#include <weft/host/key_table.hpp>
#include <weft/host/sort.hpp>
#include <weft/host/stream.hpp>

#include <optional>

namespace weft::detail::host::inline WEFT_BUILD {
/// The rows of a keyed relation, listed by key. Keys that are close index the lists themselves.
class key_index {
 public:
  key_index(const relation& keyed, std::size_t words)
      : words_(words), sieve_(std::bit_ceil(keyed.rows / 2 + 1)), members_(new_relation(keyed.rows, 1)) {
    const std::vector<bits*> columns = columns_of(keyed);
    const std::uint64_t rows = keyed.rows;
    const word_range range = word_range::of(columns[0], rows);
    const relation hashed_slots = new_relation(rows, 1);
    const bits* slots = columns[0];
    if (words == 1 && rows != 0 && (range.greatest - range.least) / 4 <= rows) {
      base_ = range.least;
      size_ = range.greatest - range.least + 1;
    } else {
      hashed_.emplace(words, rows);
      hashed_->insert(columns.data(), 0, rows, columns_of(hashed_slots)[0]);
      slots = columns_of(hashed_slots)[0];
      size_ = hashed_->size();
    }
    const bits base = base_, mask = sieve_.size() - 1;
    for (const bits key : std::span(columns[0], rows)) sieve_[key / 64 & mask] |= bits{1} << key % 64;

    // Each list's start moves to its end as it is filled, and so becomes the start of the next.
    lists_ = new_relation(size_ + 2, 1);
    starts_ = columns_of(lists_)[0];
    bits *const next = starts_ + 1, *const members = numbers_ = columns_of(members_)[0];
    const bits* const numbers = columns.size() > words ? columns[words] : nullptr;
    std::fill_n(starts_, size_ + 2, 0);
    for (std::uint64_t row = 0; row < rows; ++row) ++next[slots[row] - base];
    to_offsets({next, size_ + 1});
    for (std::uint64_t row = 0; row < rows; ++row)
      members[next[slots[row] - base]++] = numbers != nullptr ? numbers[row] : row;
  }

  /// Lists the rows of a batch that may have a match, with the slots of their keys, and gives their number.
  std::size_t find(const stream::reader& batch, std::size_t count, std::uint32_t* rows, bits* slots) const {
    const bits* keys[ir::most_outputs];
    for (std::size_t k = 0; k < words_; ++k) keys[k] = batch.words(k);
    const bits *const leading = batch.words(0), *const sieve = sieve_.data(), mask = sieve_.size() - 1, base = base_,
                      size = size_;
    std::size_t passed = 0;
    for (std::uint32_t row = 0; row < count; ++row) {
      rows[passed] = row;
      passed += sieve[leading[row] / 64 & mask] >> leading[row] % 64 & 1;
    }
    for (std::size_t i = 0; i < passed; ++i)
      slots[i] = std::min(hashed_ ? hashed_->find(keys, rows[i]) : leading[rows[i]] - base, size);
    return passed;
  }

  /// The slot of every key that no row has.
  [[nodiscard]] bits absent() const { return size_; }

  /// The numbers of the rows that have a slot's key.
  [[nodiscard]] std::span<const bits> operator[](bits slot) const {
    return {numbers_ + starts_[slot], numbers_ + starts_[slot + 1]};
  }

 private:
  std::size_t words_;
  /// A bit for the low bits of each key. Most rows that have no match go no further, and at no branch.
  std::vector<bits> sieve_;
  bits base_ = 0, size_ = 0;
  std::optional<key_table> hashed_;
  relation lists_, members_;
  bits *starts_ = nullptr, *numbers_ = nullptr;
};

/// The left rows of one range that give any rows.
struct probed_rows {
  struct entry {
    bits number, slot;
  };
  std::vector<entry> entries;
  std::uint64_t results = 0;

  void add(const key_index& index, join_kind kind, const stream::reader& batch, std::uint64_t first, std::size_t count,
           const bits* numbers) {
    std::uint32_t rows[stream::batch_rows + 1];
    bits slots[stream::batch_rows + 1];
    entry found[stream::batch_rows];
    const std::size_t passed = index.find(batch, count, rows, slots);
    std::size_t kept = 0;
    std::uint64_t total = results;
    const auto consider = [&](std::size_t row, bits slot) {
      const std::uint64_t given = joined_rows(kind, index[slot].size());
      found[kept] = {numbers != nullptr ? numbers[row] : first + row, slot};
      kept += given != 0 ? 1 : 0;
      total += given;
    };
    rows[passed] = stream::batch_rows;
    if (joined_rows(kind, 0) == 0)
      for (std::size_t i = 0; i < passed; ++i) consider(rows[i], slots[i]);
    else
      for (std::size_t row = 0, i = 0; row < count; ++row) consider(row, rows[i] == row ? slots[i++] : index.absent());
    entries.insert(entries.end(), found, found + kept);
    results = total;
  }
};

/// As `operators::join`. It counts first, so a result that cannot fit is refused before any of it is made.
inline relation join(const feed& left, const relation& right, std::size_t words, join_kind kind) {
  const key_index index(right, words);
  stream rows(left);
  const pieces parts{left.rows, std::max<std::size_t>(pieces::for_threads(left.rows).count,
                                                      std::min<std::uint64_t>(left.rows >> 16, 1 << 16))};
  std::vector<probed_rows> found(parts.count);
  std::vector<std::uint64_t> offsets(parts.count);
  parts.each([&](std::size_t piece, std::uint64_t first, std::uint64_t last) {
    probed_rows own;
    rows.each_batch(first, last, [&](const stream::reader& batch, std::uint64_t row, std::size_t count) {
      own.add(index, kind, batch, row, count, left.columns.size() > words ? batch.words(words) : nullptr);
      return true;
    });
    offsets[piece] = own.results;
    found[piece] = std::move(own);
  });
  rows.raise_fault();

  relation pairs = new_relation(to_offsets(offsets), has_right_rows(kind) ? 2 : 1);
  const std::vector<bits*> outputs = columns_of(pairs);
  in_parallel(parts.count, pairs.rows, [&](std::size_t piece) {
    for (std::uint64_t place = offsets[piece]; const auto [number, slot] : found[piece].entries) {
      const std::span<const bits> matches = index[slot];
      for (std::uint64_t k = 0, count = joined_rows(kind, matches.size()); k < count; ++k, ++place) {
        outputs[0][place] = number;
        if (has_right_rows(kind)) outputs[1][place] = matches.empty() ? ~bits{0} : matches[k];
      }
    }
  });
  return pairs;
}
}  // namespace weft::detail::host::inline WEFT_BUILD
