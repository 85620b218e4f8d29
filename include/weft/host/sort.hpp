// A stable sort on Highway's vqsort, which is not one: each row's position is packed below the leading bits of its key,
// and rows that tie on those are sorted again by the next.
#pragma once

#include <weft/cpu/sweep.hpp>
#include <weft/host/parallel.hpp>

#include <hwy/contrib/sort/vqsort.h>

#include <bit>

namespace weft::detail::host::inline WEFT_BUILD {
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

/// Copies the elements at `positions`, which may be marked.
inline void gather(const char* from, unsigned element_size, std::span<const bits> positions, void* output) {
  with_size(element_size, [=](auto zero) {
    for (char* to = static_cast<char*>(output); const bits each : positions)
      std::memcpy(std::exchange(to, to + sizeof(zero)), from + (each & ~new_key) * sizeof(zero), sizeof(zero));
  });
}

class position_sort {
 public:
  /// Gives one column: the positions of `rows` rows, more than none, in the order of their keys. Each is replaced by
  /// its element of `numbers`, if that is given, and has `mark` added if its key is new.
  static relation run(word_columns keys, std::uint64_t rows, const bits* numbers = nullptr, bits mark = 0) {
    relation sorted = new_relation(rows, 1);
    position_sort sort(keys, rows, numbers, mark);
    bits* const positions = columns_of(sorted)[0];
    sort.deal(positions, nullptr);
    sort.each_bucket(positions, nullptr);
    return sorted;
  }

  /// Stores the columns of `given` in `outputs`, in the order of the keys. They are dealt into the buckets too, so that
  /// no load goes far.
  static void move(word_columns keys, const relation& given, std::span<const array_ref> outputs) {
    position_sort sort(keys, given.rows, nullptr, 0);
    const relation sorted = new_relation(given.rows, 1);
    bits* const positions = columns_of(sorted)[0];
    std::vector<char*> inputs = columns_of<char>(given), targets;
    relation dealt;
    for (const array_ref& each : outputs) {
      targets.push_back(static_cast<char*>(writable(each, given.rows)));
      dealt.columns.push_back(allocate_array(given.rows, each.element_size, contents::any));
    }
    for (std::size_t level = 1; level < sort.digits_.size(); ++level) {
      dealt.columns.push_back(allocate_array(given.rows, sizeof(bits), contents::any));
      inputs.push_back(reinterpret_cast<char*>(const_cast<bits*>(
          std::exchange(sort.digits_[level].words, static_cast<const bits*>(dealt.columns.back().data)))));
    }
    const std::vector<char*> copies = columns_of<char>(dealt);
    sort.deal(positions, [&](std::uint64_t first, std::span<const bits> places) {
      for (std::size_t k = 0; k < copies.size(); ++k)
        with_size(dealt.columns[k].element_size, [places, to = copies[k], from = inputs[k], first](auto zero) {
          for (std::size_t i = 0; i < places.size(); ++i) {
            WEFT_PREFETCH(to + places[i] * sizeof(zero) + cpu::cache_line);
            std::memcpy(to + places[i] * sizeof(zero), from + (first + i) * sizeof(zero), sizeof(zero));
          }
        });
    });
    sort.each_bucket(positions, [&](std::uint64_t first, std::span<const bits> places) {
      for (std::size_t k = 0; k < outputs.size(); ++k)
        gather(copies[k], outputs[k].element_size, places, targets[k] + first * outputs[k].element_size);
    });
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

  /// Is given the places of the rows from `first` on.
  using mover = callback<void(std::uint64_t first, std::span<const bits> places)>;

  /// Deals the rows into buckets by their highest bits, so that threads can sort those apart, and in the cache. With a
  /// `move`, a row's position is from now on its place there.
  void deal(bits* output, const mover& move) {
    const digit first = digits_[0];
    const unsigned bucket_bits = std::min({first.width, 10U, position_bits_ < 16 ? 0 : position_bits_ - 14});
    const unsigned rest = first.width - bucket_bits;
    const std::size_t buckets = std::size_t{1} << bucket_bits;
    const pieces parts = pieces::for_threads(rows_);
    std::vector<std::uint64_t> offsets(buckets * parts.count + 1);
    parts.each([&](std::size_t piece, std::uint64_t row, std::uint64_t last) {
      std::vector<std::uint64_t> counts(buckets);
      for (const digit top{first.words, first.least, first.shift + rest, bucket_bits}; row < last && buckets > 1; ++row)
        ++counts[top.at(row)];
      counts[0] += last - row;
      for (std::size_t bucket = 0; bucket < buckets; ++bucket) offsets[bucket * parts.count + piece] = counts[bucket];
    });
    to_offsets(offsets);
    for (std::size_t bucket = 0; bucket <= buckets; ++bucket) starts_.push_back(offsets[bucket * parts.count]);
    parts.each([&](std::size_t piece, std::uint64_t row, std::uint64_t last) {
      std::vector<std::uint64_t> next(buckets);
      for (std::size_t bucket = 0; bucket < buckets; ++bucket) next[bucket] = offsets[bucket * parts.count + piece];
      for (bits places[512]; row < last; row += std::size(places)) {
        const std::span<bits> batch(places, std::min<std::uint64_t>(std::size(places), last - row));
        deal_batch(first, rest, position_bits_, next.data(), output, row, batch, static_cast<bool>(move));
        if (move) move(row, batch);
      }
    });
  }

  static void deal_batch(digit by, unsigned rest, unsigned low, std::uint64_t* next, bits* output, std::uint64_t row,
                         std::span<bits> places, bool moves) {
    for (bits& each : places) {
      const bits key = by.at(row), place = each = next[key >> rest]++;
      WEFT_PREFETCH(output + place + 8);
      output[place] = key << low | (moves ? place : row);
      ++row;
    }
  }

  void each_bucket(bits* output, const mover& move) const {
    in_parallel(starts_.size() - 1, rows_, [&](std::size_t bucket) {
      refine(output + starts_[bucket], output + starts_[bucket + 1], 0, hwy::Sorter{});
      if (move) move(starts_[bucket], {output + starts_[bucket], output + starts_[bucket + 1]});
    });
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
  std::vector<std::uint64_t> starts_;  ///< of the buckets, and then the end
};

/// As `operators::order`.
inline relation order(const relation& keyed, std::size_t words) {
  const std::vector<bits*> columns = columns_of(keyed);
  return position_sort::run({columns.data(), words}, keyed.rows, columns.size() > words ? columns[words] : nullptr);
}
}  // namespace weft::detail::host::inline WEFT_BUILD
