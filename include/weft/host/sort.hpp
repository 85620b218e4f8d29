// A stable sort of rows as a sort of words: each row's position is packed below the leading bits of its key, and
// rows that tie on those are sorted again by the next.
#pragma once

#include <weft/cpu/sweep.hpp>
#include <weft/host/parallel.hpp>
#include <weft/host/radix.hpp>

#include <bit>

namespace weft::detail::host::inline WEFT_BUILD {
struct word_range {
  bits least = ~bits{0}, greatest = 0;

  void include(const bits* first, const bits* last) {
    word_range own = *this;
#pragma GCC unroll 4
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

/// Copies elements that lie `stride` bytes apart. Their positions are the bits of `positions` that `mask` has.
inline void gather(const char* from, std::size_t stride, std::span<const bits> positions, bits mask, void* output,
                   unsigned element_size) {
  with_size(element_size, [=](auto zero) {
    char* to = static_cast<char*>(output);
#pragma GCC unroll 4
    for (const bits each : positions)
      std::memcpy(std::exchange(to, to + sizeof(zero)), from + (each & mask) * stride, sizeof(zero));
  });
}

/// The reverse, to positions that each rise by 1 in one of many runs.
inline void scatter(const void* input, unsigned element_size, std::span<const bits> positions, void* output,
                    std::size_t stride) {
  with_size(element_size, [=](auto zero) {
    for (const char* from = static_cast<const char*>(input); const bits each : positions) {
      char* const to = static_cast<char*>(output) + each * stride;
      WEFT_PREFETCH(to + cpu::cache_line);
      std::memcpy(to, std::exchange(from, from + sizeof(zero)), sizeof(zero));
    }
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
  /// no load goes far, and as whole rows, so that few cache lines are being filled at once.
  static void move(word_columns keys, const relation& given, std::span<const array_ref> outputs) {
    position_sort sort(keys, given.rows, nullptr, 0);
    unsigned row_size = 0;
    for (const array_ref& each : outputs) row_size += each.element_size;
    const relation sorted = new_relation(given.rows, sort.digits_.size());
    const array_ref dealt = allocate_array(given.rows, row_size, contents::any);
    const std::vector<bits*> words = columns_of(sorted);
    char* const rows = static_cast<char*>(writable(dealt, given.rows));
    const std::vector<char*> inputs = columns_of<char>(given);
    std::vector<char*> targets;
    for (const array_ref& each : outputs) targets.push_back(static_cast<char*>(writable(each, given.rows)));

    sort.deal(words[0], [&](std::uint64_t first, std::span<const bits> places) {
      for (std::size_t k = 0, offset = 0; k < outputs.size(); offset += outputs[k++].element_size)
        scatter(inputs[k] + first * outputs[k].element_size, outputs[k].element_size, places, rows + offset, row_size);
      for (std::size_t level = 1; level < words.size(); ++level)
        scatter(sort.digits_[level].words + first, sizeof(bits), places, words[level], sizeof(bits));
    });
    for (std::size_t level = 1; level < words.size(); ++level) sort.digits_[level].words = words[level];
    sort.is_bare_ = true;
    sort.each_bucket(words[0], [&](std::uint64_t first, std::span<const bits> places) {
      for (std::size_t done = 0; done < std::min(places.size() * row_size, most_prefetched); done += cpu::cache_line)
        WEFT_PREFETCH_FAR(rows + first * row_size + done);
      for (std::size_t k = 0, offset = 0; k < outputs.size(); offset += outputs[k++].element_size)
        gather(rows + offset, row_size, places, sort.position_mask(), targets[k] + first * outputs[k].element_size,
               outputs[k].element_size);
    });
  }

 private:
  /// Of a bucket's rows: what a second-level cache holds.
  static constexpr std::size_t most_prefetched = 512 << 10;

  [[nodiscard]] bits position_mask() const { return (bits{1} << position_bits_) - 1; }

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
    // On a Zen 3, 10 million rows took 1.15 times as long with 1,024 buckets, and 1.05 times with 256.
    const unsigned bucket_bits = std::min({first.width, 9U, position_bits_ < 16 ? 0 : position_bits_ - 13});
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
      refine(output + starts_[bucket], output + starts_[bucket + 1], 0,
             {position_bits_, starts_[bucket + 1] - starts_[bucket]});
      if (move) move(starts_[bucket], {output + starts_[bucket], output + starts_[bucket + 1]});
    });
  }

  /// The rows are packed with their digit at `level`, and tie on those before.
  void refine(bits* first, bits* last, std::size_t level, const word_sorter& sorter) const {
    sorter(first, last);
    const unsigned low = position_bits_;
    const bits positions = position_mask(), mark = mark_;
    const bits* const numbers = numbers_;
    const auto finished = [=](bits packed) {
      return numbers != nullptr ? numbers[packed & positions] : packed & positions;
    };
    if (level + 1 == digits_.size()) {
      if (is_bare_) return;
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
  bool is_bare_ = false;  ///< the bits above a position may be left as they are
  std::vector<digit> digits_;
  std::vector<std::uint64_t> starts_;  ///< of the buckets, and then the end
};

/// As `operators::order`.
inline relation order(const relation& keyed, std::size_t words) {
  const std::vector<bits*> columns = columns_of(keyed);
  return position_sort::run({columns.data(), words}, keyed.rows, columns.size() > words ? columns[words] : nullptr);
}
}  // namespace weft::detail::host::inline WEFT_BUILD
