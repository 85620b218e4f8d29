// A stable sort on Highway's vqsort, which is not one: each row's position is packed below the leading bits of its key,
// and rows that tie on those are sorted again by the next.
#pragma once

#include <weft/host/parallel.hpp>

#include <hwy/contrib/sort/vqsort.h>

#include <bit>

namespace weft::detail::host::inline WEFT_BUILD {
template <std::integral T>
void sort_values(T* values, std::uint64_t rows, direction way) {
  if (way == direction::ascending) hwy::Sorter{}(values, rows, hwy::SortAscending{});
  else hwy::Sorter{}(values, rows, hwy::SortDescending{});
}

/// As `operators::sort`, for all the rows.
template <std::integral T>
void sort_values(const relation& values, direction way, const relation& output) {
  auto* const sorted = static_cast<T*>(writable(output.columns[0], output.rows));
  std::memcpy(sorted, columns_of<void>(values)[0], values.rows * sizeof(T));
  sort_values(sorted, values.rows, way);
}

struct word_range {
  bits least = ~bits{0}, greatest = 0;

  void include(const bits* first, const bits* last) {
    word_range own = *this;
    for (; first != last; ++first) own = {std::min(own.least, *first), std::max(own.greatest, *first)};
    *this = own;
  }

  static word_range of(const bits* words, std::uint64_t rows) {
    const pieces parts = pieces::for_threads(rows);
    std::vector<word_range> ranges(parts.count);
    parts.each([&](std::size_t piece, std::uint64_t first, std::uint64_t last) {
      ranges[piece].include(words + first, words + last);
    });
    word_range all;
    for (const word_range& each : ranges)
      all = {std::min(all.least, each.least), std::max(all.greatest, each.greatest)};
    return all;
  }
};

/// Marks a position whose key is not that of the one before.
inline constexpr bits new_key = bits{1} << 63;

class position_sort {
 public:
  /// Gives one column: the positions of `rows` rows, more than none, in the order of their keys. Each is replaced by
  /// its element of `numbers`, if that is given, and has `mark` added if its key is new.
  static relation run(word_columns keys, std::uint64_t rows, const bits* numbers = nullptr, bits mark = 0) {
    relation sorted = new_relation(rows, 1);
    position_sort(keys, rows, numbers, mark).sort_into(columns_of(sorted)[0]);
    return sorted;
  }

 private:
  /// As many bits of a key as fit above a position.
  struct digit {
    const bits* words;
    bits least;
    unsigned shift, width;

    [[nodiscard]] bits at(std::uint64_t row) const { return (words[row] - least) >> shift & ((bits{1} << width) - 1); }
  };

  position_sort(word_columns keys, std::uint64_t rows, const bits* numbers, bits mark)
      : rows_(rows), position_bits_(static_cast<unsigned>(std::bit_width(rows))), numbers_(numbers), mark_(mark) {
    for (const bits* const words : keys) {
      const word_range range = word_range::of(words, rows);
      for (auto left = static_cast<unsigned>(std::bit_width(range.greatest - range.least)); left > 0;) {
        const unsigned width = std::min(left, 64 - position_bits_);
        digits_.push_back({words, range.least, left -= width, width});
      }
    }
    if (digits_.empty()) digits_.push_back({keys[0], 0, 0, 0});
  }

  /// Deals the rows into buckets by their highest bits, so that threads can sort those apart, and in the cache.
  void sort_into(bits* output) const {
    const digit first = digits_[0];
    const unsigned bucket_bits = std::min({first.width, 10U, position_bits_ < 16 ? 0 : position_bits_ - 13});
    const unsigned rest = first.width - bucket_bits, low = position_bits_;
    const std::size_t buckets = std::size_t{1} << bucket_bits;
    const pieces parts = pieces::for_threads(rows_);
    std::vector<std::uint64_t> places(buckets * parts.count + 1);
    parts.each([&, first, rest](std::size_t piece, std::uint64_t row, std::uint64_t last) {
      std::vector<std::uint64_t> counts(buckets);
      for (; row < last; ++row) ++counts[first.at(row) >> rest];
      for (std::size_t bucket = 0; bucket < buckets; ++bucket) places[bucket * parts.count + piece] = counts[bucket];
    });
    to_offsets(places);
    parts.each([&](std::size_t piece, std::uint64_t row, std::uint64_t last) {
      std::vector<bits*> next(buckets);
      for (std::size_t bucket = 0; bucket < buckets; ++bucket)
        next[bucket] = output + places[bucket * parts.count + piece];
      deal(first, rest, low, next.data(), row, last);
    });
    in_parallel(buckets, rows_, [&](std::size_t bucket) {
      refine(output + places[bucket * parts.count], output + places[(bucket + 1) * parts.count], 0, hwy::Sorter{});
    });
  }

  static void deal(digit by, unsigned rest, unsigned low, bits** next, std::uint64_t row, std::uint64_t last) {
    for (; row < last; ++row) {
      const bits key = by.at(row);
      bits*& place = next[key >> rest];
      WEFT_PREFETCH(place + 8);
      *place++ = key << low | row;
    }
  }

  /// The rows are packed with their digit at `level`, and tie on those before.
  void refine(bits* first, bits* last, std::size_t level, const hwy::Sorter& sorter) const {
    if (!std::is_sorted(first, last)) sorter(first, static_cast<std::size_t>(last - first), hwy::SortAscending{});
    const unsigned low = position_bits_;
    const bits positions = (bits{1} << low) - 1, mark = mark_;
    const bits* const numbers = numbers_;
    const auto finished = [=](bits packed) {
      return numbers != nullptr ? numbers[packed & positions] : packed & positions;
    };
    if (level + 1 == digits_.size()) {
      for (bits previous = ~bits{0}; first != last; ++first) {
        const bits key = *first >> low;
        *first = finished(*first) | (key != std::exchange(previous, key) ? mark : 0);
      }
      return;
    }
    for (bits* end = first; first != last; first = end) {
      while (end != last && (*end ^ *first) >> low == 0) ++end;
      if (end - first == 1) {
        *first = finished(*first) | mark;
        continue;
      }
      for (bits* each = first; each != end; ++each)
        *each = digits_[level + 1].at(*each & positions) << low | (*each & positions);
      refine(first, end, level + 1, sorter);
    }
  }

  std::uint64_t rows_;
  unsigned position_bits_;
  const bits* numbers_;
  bits mark_;
  std::vector<digit> digits_;
};

/// As `operators::order`.
inline relation order(const relation& keyed, std::size_t words) {
  const std::vector<bits*> columns = columns_of(keyed);
  return position_sort::run({columns.data(), words}, keyed.rows, columns.size() > words ? columns[words] : nullptr);
}
}  // namespace weft::detail::host::inline WEFT_BUILD
