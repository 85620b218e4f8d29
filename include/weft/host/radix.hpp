// Sorts words that fit the cache by counting, and leaves the rest to Highway's vqsort.
#pragma once

#include <weft/cpu/schedule.hpp>

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace weft::detail::host::inline WEFT_BUILD {
/// Sorts words that already rise in their `low` lowest bits.
class word_sorter {
 public:
  /// It is for ranges of at most `most` words.
  word_sorter(unsigned low, std::size_t most) : low_(low), spare_(std::min(most, most_counted) * sizeof(bits)) {}

  void operator()(bits* first, bits* last) const {
    const auto count = static_cast<std::size_t>(last - first);
    if (count <= most_inserted) return insert_each(first, last);
    if (std::is_sorted(first, last)) return;
    if (count < fewest_counted || count > most_counted) return compare_(first, count, hwy::SortAscending{});
    const unsigned shift = sort_leading_bits(first, last);
    if (shift == low_) return;
    for (bits* end = first; (first = std::is_sorted_until(end, last)) != last;) {
      const bits* const start = std::exchange(end, first);
      const auto ties = [leading = *first >> shift, shift](bits word) { return word >> shift == leading; };
      while (first != start && ties(first[-1])) --first;
      while (end != last && ties(*end)) ++end;
      (*this)(first, end);
    }
  }

 private:
  /// Short ranges repay neither vqsort's start nor the counters, and long ones leave the second-level cache.
  static constexpr std::size_t most_inserted = 8, fewest_counted = 512, most_counted = 1 << 17;
  static constexpr unsigned widest_digit = 11;

  static void insert_each(bits* first, const bits* last) {
    for (bits* next = first; next != last; ++next)
      for (bits* place = next; place != first && place[0] < place[-1]; --place) std::swap(place[0], place[-1]);
  }

  /// Sorts by the two highest digits that vary, on which about one random word in 64 ties. Gives the bits below them.
  unsigned sort_leading_bits(bits* first, bits* last) const {
    const auto count = static_cast<std::size_t>(last - first);
    bits varying = 0;
#pragma GCC unroll 4
    for (const bits* each = first; each != last; ++each) varying |= *each ^ *first;
    const unsigned left = static_cast<unsigned>(std::bit_width(varying)) - low_;
    const unsigned width =
        std::min({widest_digit, static_cast<unsigned>(std::bit_width(count)) / 2 + 3, (left + 1) / 2});
    const unsigned shift = low_ + left - std::min(left, 2 * width);
    const bits mask = (bits{1} << width) - 1;

    std::uint32_t lower[1 << widest_digit], upper[1 << widest_digit];
    std::fill_n(lower, mask + 1, 0), std::fill_n(upper, mask + 1, 0);
    for (const bits* each = first; each != last; ++each) {
      const bits digits = *each >> shift;
      ++lower[digits & mask], ++upper[digits >> width & mask];
    }
    auto* const spare = static_cast<bits*>(spare_.get());
    deal(first, count, shift, mask, lower, spare);
    deal(spare, count, shift + width, mask, upper, first);
    return shift;
  }

  static void deal(const bits* from, std::size_t count, unsigned shift, bits mask, std::uint32_t* next, bits* to) {
    for (std::uint32_t digit = 0, sum = 0; digit <= mask; ++digit) sum += std::exchange(next[digit], sum);
    for (const bits word : std::span(from, count)) to[next[word >> shift & mask]++] = word;
  }

  unsigned low_;
  cpu::scratch_area spare_;
  hwy::Sorter compare_;
};
}  // namespace weft::detail::host::inline WEFT_BUILD
