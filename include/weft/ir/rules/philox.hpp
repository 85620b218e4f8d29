// Philox4x32-10 from primitives. Indices, seeds and streams are u64, and a word is a u32 or a u64.
#pragma once

#include <weft/core/philox.hpp>
#include <weft/ir/primitives.hpp>

namespace weft::detail::ir {
struct philox_block {
  value words[4];  ///< only two, of u64
};

constexpr philox_block philox_block_at(scalar type, value block, value seed, value stream) {
  const auto half = [](value whole, int which) { return convert(scalar::u32, whole >> 32 * which); };
  const value keys[] = {half(seed, 0), half(seed, 1)};
  philox_block state{{half(block, 0), half(block, 1), half(stream, 0), half(stream, 1)}};
  for (std::uint32_t round = 0; round < philox::rounds; ++round) {
    const philox_block old = state;
    for (unsigned to = 0; to < 2; ++to) {
      const unsigned from = 1 - to;
      const value key = keys[to] + round * philox::key_steps[to];
      const value mixed = old.words[2 * to + 1] ^ key;
      state.words[2 * to] = multiply_high(old.words[2 * from], philox::multipliers[from]) ^ mixed;
      state.words[2 * to + 1] = old.words[2 * from] * philox::multipliers[from];
    }
  }
  for (unsigned k = 0; type == scalar::u64 && k < 2; ++k) {
    const value high = convert(type, state.words[2 * k + 1]) << 32;
    state.words[k] = high | convert(type, state.words[2 * k]);
  }
  return state;
}

/// The number of the block that holds a word.
constexpr value philox_block_of(scalar type, value index) { return index >> (type == scalar::u64 ? 1 : 2); }

/// Whether the bit `mask` is set in `index`.
constexpr value has_bit(value index, unsigned mask) { return (convert(scalar::u32, index) & mask) != 0; }

constexpr value philox_word_at(scalar type, value index, value seed, value stream) {
  const auto [words] = philox_block_at(type, philox_block_of(type, index), seed, stream);
  const value odd = has_bit(index, 1);
  const value early = select(odd, words[1], words[0]);
  if (type == scalar::u64) return early;
  const value late = select(odd, words[3], words[2]);
  return select(has_bit(index, 2), late, early);
}
}  // namespace weft::detail::ir
