// Philox4x32-10, of Salmon, Moraes, Dror and Shaw. docs/random.md fixes the sequence that weft makes of it.
#pragma once

#include <weft/core/scalar.hpp>

#include <cstdint>

namespace weft::detail::philox {
inline constexpr int rounds = 10;
inline constexpr std::uint32_t multipliers[] = {0xd251'1f53, 0xcd9e'8d57};
inline constexpr std::uint32_t key_steps[] = {0x9e37'79b9, 0xbb67'ae85};

/// How many words of `type`, which is u32 or u64, a block has.
constexpr unsigned words_in_block(scalar type) { return 16 / size_of(type); }

/// The word of `type` at `index` of a sequence.
constexpr bits word_at(scalar type, bits index, bits seed, bits stream) {
  constexpr bits low = 0xffff'ffff;
  bits halves[] = {index / words_in_block(type), stream};
  for (bits round = 0; round < rounds; ++round) {
    const bits first = (halves[0] & low) * multipliers[0], second = (halves[1] & low) * multipliers[1];
    halves[0] = second << 32 | (((second ^ halves[0]) >> 32 ^ (seed + round * key_steps[0])) & low);
    halves[1] = first << 32 | (((first ^ halves[1]) >> 32 ^ ((seed >> 32) + round * key_steps[1])) & low);
  }
  return type == scalar::u64 ? halves[index % 2] : halves[index / 2 % 2] >> (index % 2 * 32) & low;
}
}  // namespace weft::detail::philox
