// A hash table that numbers keys in the order in which it meets them. No result depends on the hash.
#pragma once

#include <weft/host/parallel.hpp>

#include <bit>

namespace weft::detail::host::inline WEFT_BUILD {
class key_table {
 public:
  static constexpr bits absent = ~bits{0};

  explicit key_table(std::size_t words, std::uint64_t expected = 0)
      : words_(words), cells_(std::bit_ceil(std::max<std::size_t>(3 * expected, 2048))) {
    keys_.reserve(expected * words);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const bits* key(std::size_t number) const { return &keys_[number * words_]; }

  /// Stores the number of the key of each row from `first` to before `last`, at that row of `numbers`.
  void insert(const bits* const* columns, std::size_t first, std::size_t last, bits* numbers) {
    if (words_ == 1) insert_all<1>(columns, first, last, numbers);
    else insert_all<0>(columns, first, last, numbers);
  }

  /// The number of a row's key, or `absent`.
  [[nodiscard]] bits find(const bits* const* columns, std::size_t row) const {
    return bits{cells_[words_ == 1 ? search().cell_of<1>(columns, row) : search().cell_of<0>(columns, row)]} - 1;
  }

 private:
  /// All that a search reads, as a copy that no store can alias.
  struct searcher {
    const std::uint32_t* cells;
    const bits* keys;
    std::size_t last_cell, words;
    bits seed;  ///< each table has its own, so that no set of keys collides in all

    [[nodiscard]] bits mixed(bits hash, bits word) const {
      const uint128 product = uint128{hash ^ word ^ seed} * 0x9e37'79b9'7f4a'7c15;
      return (static_cast<bits>(product >> 64) ^ static_cast<bits>(product)) * 0xd6e8'feb8'6659'fd93;
    }

    [[nodiscard]] std::size_t home(bits hash) const { return hash >> 30 & last_cell; }

    /// The cell that has the row's key, or the free one where it belongs. `Words` is 0 for any number.
    template <std::size_t Words>
    [[nodiscard]] WEFT_INLINE std::size_t cell_of(const bits* const* columns, std::size_t row) const {
      const std::size_t width = Words != 0 ? Words : words;
      bits hash = 0;
      for (std::size_t k = 0; k < width; ++k) hash = mixed(hash, columns[k][row]);
      for (std::size_t cell = home(hash);; cell = (cell + 1) & last_cell) {
        if (cells[cell] == 0) return cell;
        bits differences = 0;
        for (std::size_t k = 0; k < width; ++k)
          differences |= keys[(cells[cell] - std::size_t{1}) * width + k] ^ columns[k][row];
        if (differences == 0) [[likely]]
          return cell;
      }
    }
  };

  [[nodiscard]] searcher search() const { return {cells_.data(), keys_.data(), cells_.size() - 1, words_, seed_}; }

  template <std::size_t Words>
  void insert_all(const bits* const* columns, std::size_t row, std::size_t last, bits* numbers) {
    const bits* const only = columns[0];
    for (searcher now = search(); row < last; ++row) {
      const std::size_t cell = now.cell_of<Words>(Words == 1 ? &only : columns, row);
      if (now.cells[cell] != 0) [[likely]]
        numbers[row] = now.cells[cell] - std::size_t{1};
      else numbers[row] = add(columns, row, cell), now = search();
    }
  }

  WEFT_OUTLINE std::size_t add(const bits* const* columns, std::size_t row, std::size_t cell) {
    if (size_ == UINT32_MAX) fail("the right side of a join has more than ", size_, " different keys");
    for (std::size_t k = 0; k < words_; ++k) keys_.push_back(columns[k][row]);
    cells_[cell] = static_cast<std::uint32_t>(++size_);
    // A probe that goes on to a second cell is mispredicted, so a table is kept sparse while it fits the cache.
    if ((size_ < 1 << 14 ? 8 : 3) * size_ > cells_.size()) grow();
    return size_ - 1;
  }

  void grow() {
    cells_.assign(2 * cells_.size(), 0);
    for (std::size_t number = 0; number < size_; ++number) {
      bits hash = 0;
      for (std::size_t k = 0; k < words_; ++k) hash = search().mixed(hash, key(number)[k]);
      std::size_t cell = search().home(hash);
      while (cells_[cell] != 0) cell = (cell + 1) & (cells_.size() - 1);
      cells_[cell] = static_cast<std::uint32_t>(number + 1);
    }
  }

  std::size_t words_;
  std::vector<std::uint32_t> cells_;  ///< one more than a key's number; 0 if free
  std::vector<bits> keys_;
  std::size_t size_ = 0;
  bits seed_ = monotonic_nanoseconds() * 0xd6e8'feb8'6659'fd93;
};
}  // namespace weft::detail::host::inline WEFT_BUILD
