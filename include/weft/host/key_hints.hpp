// A guess at the number of each key in a `key_table`, from one multiplication and a table that stays in the cache.
#pragma once

#include <weft/host/key_table.hpp>
#include <weft/host/stream.hpp>

namespace weft::detail::host::inline WEFT_BUILD {
/// For keys of one word. Each guess is tested, so keys that collide here only take the longer way.
class key_hints {
 public:
  /// It is for about `rows` rows.
  explicit key_hints(std::uint64_t rows) : guesses_(std::bit_ceil(std::clamp<std::size_t>(rows, 2, 4 * most_keys))) {}

  /// As `key_table::insert`, for some rows of one batch.
  void insert(key_table& table, const bits* keys, std::size_t first, std::size_t last, bits* numbers) {
    if (table.size() > most_keys) return table.insert(&keys, first, last, numbers);
    if (table.size() == 0 && first < last) table.insert(&keys, first, first + 1, numbers);
    std::uint16_t* const guesses = guesses_.data();
    const bits* const known = table.key(0);
    const bits factor = factor_;
    const int shift = std::countl_zero(guesses_.size() - 1);
    std::uint32_t wrong[stream::batch_rows];
    std::size_t count = 0;
#pragma GCC unroll 4
    for (std::size_t row = first; row < last; ++row) {
      const bits key = keys[row], guess = numbers[row] = guesses[key * factor >> shift];
      if (known[guess] != key) [[unlikely]]
        wrong[count++] = static_cast<std::uint32_t>(row);
    }
    for (const std::size_t row : std::span(wrong, count)) {
      // A key whose place is taken keeps its guess in the one beside it.
      const std::size_t own = keys[row] * factor >> shift;
      if (numbers[row] = guesses[own ^ 1]; *table.key(numbers[row]) == keys[row]) continue;
      table.insert(&keys, row, row + 1, numbers);
      guesses[guesses[own] == 0 || guesses[own ^ 1] != 0 ? own : own ^ 1] = static_cast<std::uint16_t>(numbers[row]);
    }
  }

 private:
  /// On a Zen 3, guessing saved about 1 ns a row for 24 and for 10,000 random keys, and lost as much for 25,000.
  static constexpr std::size_t most_keys = 1 << 14;

  std::vector<std::uint16_t> guesses_;
  bits factor_ = monotonic_nanoseconds() * 0x9e37'79b9'7f4a'7c15 | 1;
};
}  // namespace weft::detail::host::inline WEFT_BUILD
