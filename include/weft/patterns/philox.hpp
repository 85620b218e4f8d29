#pragma once

#include <weft/ir/rules/philox.hpp>
#include <weft/ir/statements.hpp>

#include <vector>

namespace weft::detail::patterns {
/// The `count` words of a random sequence from `index` on. Each block is computed once, and one more if `index` is in
/// the middle of one, which all threads find alike.
inline std::vector<ir::value> philox_run(scalar type, ir::value index, ir::value seed, ir::value stream,
                                         unsigned count) {
  if (count == 1) return {ir::philox_word_at(type, index, seed, stream)};
  const unsigned in_block = philox::words_in_block(type), blocks = (count - 1) / in_block + 1;
  const ir::value first = ir::philox_block_of(type, index);
  std::vector<ir::value> words;
  for (unsigned block = 0; block < blocks; ++block) {
    const ir::philox_block whole = ir::philox_block_at(type, first + block, seed, stream);
    words.insert(words.end(), whole.words, whole.words + in_block);
  }

  std::vector<ir::variable> wanted(words.begin(), words.begin() + count);
  ir::when(ir::has_bit(index, in_block - 1), [&] {
    const ir::philox_block next = ir::philox_block_at(type, first + blocks, seed, stream);
    words.insert(words.end(), next.words, next.words + in_block);
    for (unsigned shift = 1; shift < in_block; shift *= 2)
      for (std::size_t k = 0; k + shift < words.size(); ++k)
        words[k] = ir::select(ir::has_bit(index, shift), words[k + shift], words[k]);
    for (unsigned k = 0; k < count; ++k) wanted[k].set(words[k]);
  });
  words.clear();
  for (const ir::variable& each : wanted) words.push_back(each.get());
  return words;
}
}  // namespace weft::detail::patterns
