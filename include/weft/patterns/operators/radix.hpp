// A stable radix sort, from the least digit up. Each digit takes a count, a scan of the counts, and a scatter.
#pragma once

#include <weft/patterns/operators/scan.hpp>

#include <optional>

namespace weft::detail::patterns {
/// Maps the words of a column to as few bits as it cheaply can, in order.
class narrowing {
 public:
  /// Measures what `word` gives on each row.
  narrowing(workshop& shop, std::uint64_t rows, const row_function& word) {
    const auto merge = [](sketch&, const state& a, const state& b) {
      return state{ir::lesser(a[0], b[0]), ir::greater(a[1], b[1]), a[2] & b[2], a[3] | b[3]};
    };
    const auto start = [](sketch& k) {
      const value ones = k.into.constant(~bits{0}), zero = k.into.constant(bits{0});
      return state{ones, zero, ones, zero};
    };
    const auto step = [&](sketch& k, const state& before, value row) {
      return merge(k, before, state(4, word(k, row)));
    };
    const device_scan bounds(shop, "key_range", rows, {4, start, step, merge});
    const bits least = bounds.total(0, 0), span = bounds.total(1, ~bits{0}) - least;
    const bits common = bounds.total(2, 0), varying = bounds.total(3, ~bits{0}) & ~common;

    // The parts of a tuple each vary in a few low bits, and numbers around zero in all bits but over a short span.
    const bool subtracts = 64 - std::countl_zero(span) <= std::popcount(varying);
    base_ = subtracts ? least : common;
    for (bits rest = !subtracts ? varying : span == 0 ? 0 : ~bits{0} >> std::countl_zero(span); rest != 0;) {
      const auto from = static_cast<unsigned>(std::countr_zero(rest));
      const auto length = static_cast<unsigned>(std::countr_one(rest >> from));
      fields_.push_back({from, width, ~bits{0} >> (64 - length)});
      rest ^= fields_.back().mask << from;
      width += length;
    }
  }

  unsigned width = 0;

  value narrow(sketch& k, value word) const {
    const value offset = word - k.number(base_, scalar::u64);
    value packed = k.into.constant(bits{0});
    for (const field& each : fields_) packed = moved(k, offset, each.from, each.mask, each.to) | packed;
    return packed;
  }

  value widen(sketch& k, value packed) const {
    value word = k.number(base_, scalar::u64);
    for (const field& each : fields_)
      word = word + moved(k, ir::convert(scalar::u64, packed), each.to, each.mask, each.from);
    return word;
  }

 private:
  struct field {
    unsigned from, to;
    bits mask;
  };

  static value moved(sketch& k, value word, bits from, bits mask, bits to) {
    const value low = word >> k.number(from, scalar::u64), kept = low & k.number(mask, scalar::u64);
    return kept << k.number(to, scalar::u64);
  }

  bits base_ = 0;
  std::vector<field> fields_;
};

class radix_sort {
 public:
  /// Sorts `columns` by the low `width` bits of the first. They hold u32 or u64, and are overwritten.
  static std::vector<array_ref> run(workshop& shop, std::uint64_t rows, std::vector<array_ref> columns,
                                    unsigned width) {
    radix_sort sort(shop, rows, std::move(columns));
    for (unsigned shift = 0; shift < width; shift += sort.digit_bits_) sort.by_digit(shift);
    return sort.from_;
  }

 private:
  radix_sort(workshop& shop, std::uint64_t rows, std::vector<array_ref> columns)
      : shop_(shop), split_(shop, rows, shop.target.group_size, scan_run), from_(std::move(columns)) {
    for (const array_ref& each : from_) to_.push_back(shop.allocate(rows, each.element_size));
  }

  void by_digit(unsigned shift) {
    shift_ = shift;
    count();
    device_scan(shop_, "digit_offsets", std::uint64_t{digits_} * split_.groups, summing(reading(counts_)))
        .each([&](sketch& k, value row, const state& before, const state&) {
          k.put(offsets_, row, ir::convert(scalar::u32, before[0]));
        });
    sketch k(shop_, split_);
    const value cursors = k.shared(scalar::u32, digits_);
    k.each_below(digits_, [&](value digit) { ir::write(cursors, digit, k.get(offsets_, place_of(k, digit))); });
    if (split_.group_size == 1) k.each_row([&](value row) { move_row(k, row, take_next(cursors, digit_at(k, row))); });
    else scatter_tiles(k, cursors);
    k.launch("sort_scatter");
    std::swap(from_, to_);
  }

  value digit_at(sketch& k, value row) const {
    const value key = k.get(from_[0], row);
    return ir::convert(scalar::u32, key >> k.number(shift_, key.type)) & (digits_ - 1);
  }

  value place_of(sketch& k, value digit) const { return digit * k.number(split_.groups) + k.group; }

  /// Each thread has a counter for each digit.
  static value counter(sketch& k, value digit) { return digit * k.group_size() + k.thread; }

  static value take_next(value counters, value index) {
    const value old = ir::load(counters, index);
    ir::write(counters, index, old + 1);
    return old;
  }

  void each_digit(sketch& k, const callback<void(value)>& body) const {
    const value zero = k.into.constant(0U);
    ir::loop(zero, k.into.constant(digits_), 1, body);
  }

  void clear(sketch& k, value counters) const {
    const value zero = k.into.constant(0U);
    each_digit(k, [&](value digit) { ir::write(counters, counter(k, digit), zero); });
  }

  void move_row(sketch& k, value row, value place) const { put_state(k, to_, place, state_at(k, from_, row)); }

  void count() const {
    sketch k(shop_, split_);
    const value counters = k.shared(scalar::u32, digits_ * k.group_size()), zero = k.into.constant(0U);
    clear(k, counters);
    k.each_row([&](value row) { take_next(counters, counter(k, digit_at(k, row))); });
    k.barrier();
    k.each_below(digits_, [&](value digit) {
      const ir::variable sum(zero);
      const value first = digit * k.group_size();
      ir::loop(first, first + k.group_size(), 1, [&](value index) {
        const value more = ir::load(counters, index);
        sum.set(sum.get() + more);
      });
      const value place = place_of(k, digit);
      k.put(counts_, place, sum.get());
    });
    k.launch("sort_count");
  }

  /// A scan of all the threads' counters, digit by digit, ranks each row in its tile.
  void scatter_tiles(sketch& k, value cursors) const {
    const std::uint32_t size = digits_ * k.group_size();
    const value counters = k.shared(scalar::u32, size + 1), shifts = k.shared(scalar::u32, digits_);
    const accumulation sums = summing(nullptr);
    const group_scan threads(k, sums);
    const value first = k.first(), last = k.last(), zero = k.into.constant(0U);
    ir::loop(first, last, k.group_size() * scan_run, [&](value tile) {
      const value from = tile + k.thread * scan_run, to = ir::lesser(from + scan_run, last);
      clear(k, counters);
      ir::loop(from, to, 1, [&](value row) { take_next(counters, counter(k, digit_at(k, row))); });
      k.barrier();

      const ir::variable sum(zero);
      const auto add_counters = [&](bool replaces) {
        each_digit(k, [&](value offset) {
          const value index = k.thread * digits_ + offset, more = ir::load(counters, index), before = sum.get();
          if (replaces) ir::write(counters, index, before);
          sum.set(before + more);
        });
      };
      add_counters(false);
      threads.run({ir::convert(scalar::u64, sum.get())});
      sum.set(ir::convert(scalar::u32, threads.before_this_thread()[0]));
      add_counters(true);
      const value end = k.into.constant(size);
      ir::when(k.thread == k.group_size() - 1, [&] { ir::write(counters, end, sum.get()); });
      k.barrier();

      k.each_below(digits_, [&](value digit) {
        const value cursor = ir::load(cursors, digit), shift = cursor - ir::load(counters, digit * k.group_size());
        ir::write(shifts, digit, shift);
        ir::write(cursors, digit, shift + ir::load(counters, (digit + 1) * k.group_size()));
      });
      k.barrier();
      ir::loop(from, to, 1, [&](value row) {
        const value digit = digit_at(k, row), rank = take_next(counters, counter(k, digit));
        move_row(k, row, rank + ir::load(shifts, digit));
      });
      k.barrier();
    });
  }

  workshop& shop_;
  division split_;
  unsigned digit_bits_ = split_.group_size == 1 ? 8 : 4;  ///< 256 threads' counters for 16 digits take 16 KiB
  std::uint32_t digits_ = 1U << digit_bits_;
  unsigned shift_ = 0;
  std::vector<array_ref> from_, to_;
  array_ref counts_ = shop_.allocate(std::uint64_t{digits_} * split_.groups, sizeof(std::uint32_t));
  array_ref offsets_ = shop_.allocate(counts_.size, sizeof(std::uint32_t));
};
}  // namespace weft::detail::patterns
