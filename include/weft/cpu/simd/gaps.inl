// What Highway 1.0.3 lacks, or does differently from one target to the next.

/// Keeps the compiler from fusing or reassociating a value with what uses it.
template <class V>
WEFT_TINY V sealed(V vector) {
  WEFT_OPAQUE(vector.raw);
  return vector;
}

template <class D, std::size_t... K>
WEFT_INLINE void seal(vectors<D, K...>& values) {
  ((values.at[K] = sealed(values.at[K])), ...);
}

/// Has `values` computed by now. Clang would put that off until after the branches that follow, and spill the operands.
template <class D, std::size_t... K>
WEFT_INLINE void settle([[maybe_unused]] vectors<D, K...>& values) {
#ifdef __clang__
  for (auto& vector : values.at) __asm__ volatile("" : WEFT_VECTOR_REGISTER(vector.raw));
#endif
}

/// The lanes of an AVX-512 mask from lane `First`, as a mask for `D`, which has eight lanes or more.
template <std::size_t First, class D, class Mask>
WEFT_INLINE hn::Mask<D> mask_section(D /*to*/, Mask mask) {
  using raw = decltype(hn::Mask<D>::raw);
#if HWY_TARGET == HWY_AVX3
  // For a plain shift of more than 16 bits, GCC goes by way of an integer register.
  if constexpr (First > 0 && sizeof(mask) == 8) return {static_cast<raw>(_kshiftri_mask64(mask.raw, First))};
  if constexpr (First > 0 && sizeof(mask) == 4) return {static_cast<raw>(_kshiftri_mask32(mask.raw, First))};
#endif
  return {static_cast<raw>(mask.raw >> First)};
}

/// GCC merges C++'s operators on AVX-512 masks into the comparisons that made them, but not Highway's intrinsics.
template <class Mask>
WEFT_INLINE Mask both(Mask a, Mask b) {
#if HWY_TARGET == HWY_AVX3
  a.raw &= b.raw;
  WEFT_OPAQUE_MASK(a.raw);  // a regrouped chain merges less
  return a;
#else
  return hn::And(a, b);
#endif
}

template <class D>
WEFT_INLINE hn::Mask<D> opposite(D /*tag*/, hn::Mask<D> mask) {
  if constexpr (HWY_TARGET == HWY_AVX3 && hn::MaxLanes(D{}) >= 8) return {static_cast<decltype(mask.raw)>(~mask.raw)};
  else return hn::Not(mask);
}

/// Highway's Min is `a < b ? a : b` on x86, but on NEON it skips a NaN.
template <class V>
WEFT_INLINE V lesser(V a, V b) {
  if constexpr (WEFT_X86 || !hwy::IsFloat<hn::TFromV<V>>()) return hn::Min(a, b);
  else return hn::IfThenElse(hn::Lt(a, b), a, b);
}

template <class V>
WEFT_INLINE V greater(V a, V b) {
  if constexpr (WEFT_X86 || !hwy::IsFloat<hn::TFromV<V>>()) return hn::Max(a, b);
  else return hn::IfThenElse(hn::Lt(b, a), a, b);
}

/// MulAdd rounds twice where the target has no fused instruction.
template <class V>
WEFT_INLINE V fused(V a, V b, V c) {
  if constexpr (HWY_NATIVE_FMA) {
    return hn::MulAdd(a, b, c);
  } else {
    using lanes = lane_array<hn::DFromV<V>>;
    lanes out(a);
    const lanes y(b);
    const lanes z(c);
    for (std::size_t i = 0; i < lanes::size; ++i) out.at[i] = std::fma(out.at[i], y.at[i], z.at[i]);
    return out.vector();
  }
}

/// The full products of the low 32 bits of each 64-bit lane.
template <class V>
WEFT_INLINE V multiply_low_halves(V a, V b) {
  const hn::Repartition<std::uint32_t, hn::DFromV<V>> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
}

template <class V>
WEFT_INLINE V multiply_high(V a, V b) {
  const hn::DFromV<V> d;
  const hn::Repartition<std::uint64_t, decltype(d)> wide;
  const auto x = hn::BitCast(wide, a);
  const auto y = hn::BitCast(wide, b);
  const auto lows = hn::ShiftRight<32>(multiply_low_halves(x, y));
  const auto highs = multiply_low_halves(hn::ShiftRight<32>(x), hn::ShiftRight<32>(y));
  if constexpr (sizeof(hn::TFromV<V>) == 4) {
    return hn::OddEven(hn::BitCast(d, highs), hn::BitCast(d, lows));
  } else {
    const auto first = hn::Add(multiply_low_halves(hn::ShiftRight<32>(x), y), lows);
    const auto second = hn::Add(multiply_low_halves(x, hn::ShiftRight<32>(y)), hn::And(first, hn::Set(d, 0xffff'ffff)));
    return hn::Add(highs, hn::Add(hn::ShiftRight<32>(first), hn::ShiftRight<32>(second)));
  }
}

template <class V>
WEFT_INLINE V divide_lanes(V a, V b) {
  using lanes = lane_array<hn::DFromV<V>>;
  lanes out(a);
  const lanes divisors(b);
  for (std::size_t i = 0; i < lanes::size; ++i) out.at[i] /= divisors.at[i];
  return out.vector();
}

template <class D, class V>
WEFT_INLINE hn::Vec<D> convert_lanes(D /*to*/, V vector) {
  const lane_array<hn::DFromV<V>> in(vector);
  lane_array<D> out;
  for (std::size_t i = 0; i < in.size; ++i) out.at[i] = static_cast<hn::TFromD<D>>(in.at[i]);
  return out.vector();
}

/// Adds each pair of neighbouring 16-bit lanes, in some pairing, to a 32-bit lane of `sums`.
template <class Wide, class V>
WEFT_INLINE Wide add_pairs(Wide sums, V vector) {
  const hn::DFromV<Wide> wide;
  auto more = hn::Zero(wide);
  sums = hn::ReorderWidenMulAccumulate(wide, vector, hn::Set(hn::DFromV<V>{}, 1), sums, more);
  return hn::Add(sums, more);
}

/// A bit for each lane. The word is just as wide as the mask: GCC reads a wider one back from the stack, and stalls.
template <class D>
WEFT_INLINE bits set_of(D d, hn::Mask<D> mask) {
#if HWY_TARGET == HWY_AVX2
  // GCC would clear the word's upper bits again.
  if constexpr (sizeof(hn::TFromD<D>) == 4 && hn::MaxLanes(D{}) == 8)
    return static_cast<unsigned>(_mm256_movemask_ps(hn::BitCast(hn::Full256<float>{}, hn::VecFromMask(d, mask)).raw));
#endif
  hwy::UnsignedFromSize<(hn::MaxLanes(D{}) + 7) / 8> word[8] = {};
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(word));
  return word[0];
}
