// The first rows of a sort, in one pass that keeps only those which are among the first so far.
#pragma once

#include <weft/host/sort.hpp>
#include <weft/host/sort_values.hpp>
#include <weft/host/stream.hpp>

namespace weft::detail::host::inline WEFT_BUILD {
/// Rows with their numbers. Of those with equal keys, the earlier stand first.
class leaders {
 public:
  leaders(std::size_t words, std::uint64_t wanted)
      : words_(words), wanted_(wanted), columns_(words + 1), bound_(words, ~bits{0}) {}

  /// The batch's rows have the numbers in its column after the keys, or else count from `first`.
  void offer(const stream::reader& batch, std::uint64_t first, std::size_t count, bool is_numbered) {
    const bits* const leading = batch.words(0);
    const bits limit = bound_[0];
    for (std::size_t row = 0; row < count; ++row) {
      if (leading[row] > limit || !beats_bound(batch, row)) [[likely]]
        continue;
      for (std::size_t k = 0; k <= words_; ++k)
        columns_[k].push_back(k < words_ || is_numbered ? batch.words(k)[row] : first + row);
    }
    if (columns_[0].size() >= 2 * wanted_ + stream::batch_rows) cut();
  }

  void append(const leaders& later) {
    for (std::size_t k = 0; k <= words_; ++k)
      columns_[k].insert(columns_[k].end(), later.columns_[k].begin(), later.columns_[k].end());
  }

  /// Gives the positions in order or, if `numbered`, the numbers.
  [[nodiscard]] relation sorted(bool numbered) const {
    if (columns_[0].empty()) return new_relation(0, 1);
    std::vector<const bits*> keys;
    for (std::size_t k = 0; k < words_; ++k) keys.push_back(columns_[k].data());
    relation rows = position_sort::run(keys, columns_[0].size(), numbered ? columns_[words_].data() : nullptr);
    rows.rows = std::min(rows.rows, wanted_);
    return rows;
  }

 private:
  [[nodiscard]] bool beats_bound(const stream::reader& batch, std::size_t row) const {
    for (std::size_t k = 0; k < words_; ++k)
      if (batch.words(k)[row] != bound_[k]) return batch.words(k)[row] < bound_[k];
    return !is_cut_;
  }

  void cut() {
    const relation best = sorted(false);
    const bits* const positions = columns_of(best)[0];
    for (std::size_t k = 0; k <= words_; ++k) {
      std::vector<bits> kept(wanted_);
      for (std::size_t row = 0; row < wanted_; ++row) kept[row] = columns_[k][positions[row]];
      if (k < words_) bound_[k] = kept.back();
      columns_[k].assign(kept.begin(), kept.end());
    }
    is_cut_ = true;
  }

  std::size_t words_;
  std::uint64_t wanted_;
  std::vector<std::vector<bits>> columns_;
  std::vector<bits> bound_;  ///< the key of the last row that is wanted so far
  bool is_cut_ = false;
};

/// Whether so few rows are wanted that sorting all would take longer.
constexpr bool wants_few(std::uint64_t wanted, std::uint64_t rows) { return wanted <= rows / 32; }

/// Threads that would each keep most of their rows are no use.
inline pieces pieces_for_top(std::uint64_t rows, std::uint64_t wanted) {
  return {rows, std::min<std::size_t>(threads_for(rows), rows / 16 / wanted + 1)};
}

inline relation top(const feed& source, std::size_t words, std::uint64_t wanted) {
  stream rows(source);
  const pieces parts = pieces_for_top(source.rows, wanted);
  std::vector<leaders> found(parts.count, {words, wanted});
  parts.each([&](std::size_t piece, std::uint64_t first, std::uint64_t last) {
    rows.each_batch(first, last, [&](const stream::reader& batch, std::uint64_t row, std::size_t count) {
      found[piece].offer(batch, row, count, source.columns.size() > words);
      return true;
    });
  });
  rows.raise_fault();
  for (std::size_t piece = 1; piece < parts.count; ++piece) found[0].append(found[piece]);
  return found[0].sorted(true);
}

/// The first values of a feed's one column, in order.
template <std::integral T>
relation top_values(const feed& source, direction way, std::uint64_t wanted) {
  const auto cut = [=](std::vector<T>& values) {
    if (!values.empty()) sort_values(values.data(), values.size(), way);
    values.resize(std::min<std::size_t>(values.size(), wanted));
  };
  stream rows(source);
  const pieces parts = pieces_for_top(source.rows, wanted);
  std::vector<std::vector<T>> found(parts.count);
  parts.each([&](std::size_t piece, std::uint64_t first, std::uint64_t last) {
    std::vector<T> kept;
    T low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
    rows.each_batch(first, last, [&](const stream::reader& batch, std::uint64_t, std::size_t count) {
      for (const T each : std::span(static_cast<const T*>(batch.columns[0]), count))
        if (each >= low && each <= high) [[unlikely]]
          kept.push_back(each);
      if (kept.size() >= 2 * wanted + stream::batch_rows)
        cut(kept), (way == direction::ascending ? high : low) = kept.back();
      return true;
    });
    found[piece] = std::move(kept);
  });
  rows.raise_fault();
  for (std::size_t piece = 1; piece < parts.count; ++piece)
    found[0].insert(found[0].end(), found[piece].begin(), found[piece].end());
  cut(found[0]);
  relation first{found[0].size(), {allocate_array(found[0].size(), sizeof(T), contents::any)}};
  std::copy(found[0].begin(), found[0].end(), static_cast<T*>(writable(first.columns[0], first.rows)));
  return first;
}
}  // namespace weft::detail::host::inline WEFT_BUILD
