// Philox4x32-10 for neighbouring rows. A block stays in the 16 bytes of a vector where its words belong, so a round is
// one multiply, one shuffle, one shift and two xors, and nothing is transposed.

/// `low` and `high` in each 16 bytes.
template <class D>
WEFT_TINY auto in_each_block(D d, bits low, bits high) {
  const hn::Repartition<bits, D> halves;
  return hn::BitCast(d, hn::OddEven(hn::Set(halves, high), hn::Set(halves, low)));
}

template <class D, std::size_t... K>
WEFT_INLINE void philox_blocks(vectors<D, K...>& out, bits first, bits seed, bits stream) {
  const hn::Repartition<std::uint32_t, D> words;
  const hn::Repartition<bits, D> halves;
  constexpr bits blocks = hn::MaxLanes(halves) / 2;
  const auto start = hn::Add(hn::Set(halves, first), hn::ShiftRight<1>(hn::Iota(halves, 0)));
  hn::Vec<decltype(words)> state[] = {
      hn::BitCast(words, hn::OddEven(hn::Set(halves, stream), hn::Add(start, hn::Set(halves, K * blocks))))...};
  const auto multipliers = in_each_block(words, philox::multipliers[0], philox::multipliers[1]);
  auto key = in_each_block(words, seed & 0xffff'ffff, seed >> 32);
#pragma GCC unroll 10
  for (int round = 0; round < philox::rounds; ++round) {
    ((state[K] = hn::Xor(hn::Shuffle0123(hn::BitCast(words, hn::MulEven(state[K], multipliers))),
                         hn::Xor(hn::BitCast(words, hn::ShiftRight<32>(hn::BitCast(halves, state[K]))), key))),
     ...);
    key = hn::Add(key, in_each_block(words, philox::key_steps[0], philox::key_steps[1]));
  }
  ((out.at[K] = hn::BitCast(D{}, state[K])), ...);
}

/// The words from `index` on.
template <class Pack>
WEFT_INLINE void philox_rows(Pack& out, bits index, bits seed, bits stream) {
  using word = typename Pack::lane;
  constexpr std::size_t in_block = philox::words_in_block(scalar_of<word>);
  philox_blocks(out, index / in_block, seed, stream);
  if (index % in_block == 0) [[likely]]
    return;
  pack<word, in_block> next;
  philox_blocks(next, index / in_block + Pack::rows / in_block, seed, stream);
  word all[Pack::rows + in_block];
  store(out, all);
  store(next, all + Pack::rows);
  reload(out, all + index % in_block);
}
