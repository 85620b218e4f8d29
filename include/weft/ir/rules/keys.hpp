// Keys as unsigned words that compare as they should. The operators know no other kind of key.
#pragma once

#include <weft/core/relation.hpp>
#include <weft/ir/rules/conversion.hpp>

#include <vector>

namespace weft::detail::ir {
constexpr unsigned key_width(scalar type) { return type == scalar::boolean ? 1 : width_of(type); }

/// A u64 below 2^`key_width`. The zeros are equal, and so are all NaNs, which come last or, if asked, first.
constexpr value key_code(value key, direction way, bool nan_is_first = false) {
  const bits ones = ~bits{0} >> (64 - key_width(key.type)), middle = sign_bit(key.type);
  if (!is_float(key.type)) {
    const value code = cast(scalar::u64, key) + (is_signed(key.type) ? middle : 0);
    return way == direction::ascending ? code : code ^ ones;
  }
  const value magnitude = encoding(key) & ~middle, negative = reinterpret(signed_type(key.type), key) < 0;
  const value below = middle - magnitude, above = magnitude + middle;
  const value code = way == direction::ascending ? select(negative, below, above) : select(negative, above, below);
  return convert(scalar::u64, select(magnitude > infinity(key.type), nan_is_first ? 0 : ones, code));
}

/// The key that has an ascending code in the low bits of `word`.
constexpr value key_from(scalar type, value word) {
  const bits middle = sign_bit(type);
  if (type == scalar::boolean) return (word & 1) != 0;
  if (!is_float(type)) return convert(type, word - (is_signed(type) ? middle : 0));
  const value code = convert(unsigned_type(type), word);
  return reinterpret(type, select(code < middle, (middle - code) | middle, code - middle));
}

/// Packs the codes of several keys into as few words as keeps each whole, with earlier keys in higher bits.
class key_packer {
 public:
  std::vector<value> words;

  constexpr void add(value key, direction way = direction::ascending) {
    const unsigned width = key_width(key.type);
    const value code = key_code(key, way);
    if (used_ + width > 64) words.push_back(code), used_ = width;
    else words.back() = (words.back() << width) | code, used_ += width;
  }

 private:
  unsigned used_ = 64;
};

struct key_place {
  std::size_t word = 0;
  unsigned shift = 0;
};

/// Where a `key_packer` puts keys of these types.
constexpr std::vector<key_place> key_places(std::span<const scalar> types) {
  std::vector<key_place> places;
  std::size_t words = 0;
  unsigned used = 64;
  for (const scalar type : types) {
    if (used + key_width(type) > 64) ++words, used = 0;
    used += key_width(type);
    for (key_place& earlier : places) earlier.shift += earlier.word == words - 1 ? key_width(type) : 0;
    places.push_back({words - 1, 0});
  }
  return places;
}
}  // namespace weft::detail::ir
