// Stores the rows that a filter keeps.

/// Highway's Compress, for the lanes of a set. Where that is a table lookup, GCC copies 1.0.3's table to the stack on
/// each call.
template <class V>
WEFT_INLINE V move_to_front(V vector, bits set) {
  const hn::DFromV<V> d;
  constexpr std::size_t lanes = hn::MaxLanes(d);
  using unit = std::conditional_t<(lanes * sizeof(hn::TFromV<V>) > 16), std::uint32_t, std::uint8_t>;
  const hn::Repartition<unit, decltype(d)> units;
  const auto order =
      hn::LoadU(hn::Rebind<std::uint8_t, decltype(units)>{}, packing_orders<lanes, hn::MaxLanes(units)>.at[set]);
  if constexpr (sizeof(unit) == 1) return hn::BitCast(d, hn::TableLookupBytes(hn::BitCast(units, vector), order));
  else
    return hn::BitCast(
        d, hn::TableLookupLanes(hn::BitCast(units, vector), hn::IndicesFromVec(units, hn::PromoteTo(units, order))));
}

/// Narrow lanes are compressed as 32-bit ones, which every target does well.
template <class T>
using compressed_lane = std::conditional_t<(sizeof(T) < 4), std::uint32_t, T>;

template <class T, class V>
WEFT_INLINE void store_compressed(V kept, T* to) {
  const hn::Rebind<T, hn::DFromV<V>> stored;
  if constexpr (sizeof(T) == sizeof(hn::TFromV<V>)) hn::StoreU(kept, stored, to);
  else hn::StoreU(hn::BitCast(stored, hn::TruncateTo(hn::RebindToUnsigned<decltype(stored)>{}, kept)), stored, to);
}

/// Stores the lanes that `keep` selects, then perhaps rubbish up to a whole vector, and gives their number.
template <class T, class V, class Mask>
WEFT_INLINE std::size_t compress_vector(V vector, Mask keep, T* to) {
  const hn::DFromV<V> d;
  const auto own = hn::RebindMask(d, keep);
  const std::size_t count = hn::CountTrue(d, own);
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 8 && sizeof(V) == 64) {
    const auto given = hn::BitCast(hn::RebindToUnsigned<hn::DFromV<V>>{}, vector);
    vector = hn::BitCast(d, decltype(given){_mm512_mask_compress_epi64(given.raw, own.raw, given.raw)});
  } else {
    vector = hn::Compress(vector, own);
  }
  // A whole vector nearly always spans two cache lines. With half kept, that took an Ice Lake 1.7 times as long.
  if constexpr (sizeof(T) >= 4 && sizeof(V) == 64) hn::BlendedStore(vector, hn::FirstN(d, count), d, to);
  else store_compressed(vector, to);
#else
  store_compressed(move_to_front(vector, set_of(d, own)), to);
#endif
  return count;
}

template <class T, class Values, class D, std::size_t... K>
WEFT_INLINE std::size_t compress(const Values& values, const masks<D, K...>& keep, T* to) {
  pack<compressed_lane<T>, Values::rows> wide;
  convert(wide, values);
  std::size_t count = 0;
  ((count += compress_vector(wide.at[K], keep.at[K], to + count)), ...);
  return count;
}

/// Compresses each step during the next. The way from a load through its mask to the order and the address of a store
/// is longer than a Zen 3 looks ahead, and cutting it in two gained from 10 to 15%.
template <class T, std::size_t Rows, class = pack<compressed_lane<T>, Rows>>
struct delayed_rows;

template <class T, std::size_t Rows, class D, std::size_t... K>
struct delayed_rows<T, Rows, vectors<D, K...>> {
  vectors<D, K...> values;
  bits sets[sizeof...(K)];

  WEFT_INLINE void start() {
    broadcast(values, 0);
    ((sets[K] = 0), ...);
    (follow(values.at[K], sets[K]), ...);  // or else GCC gives the first step's table lookup a path of its own
  }

  /// Stores the rows that are held, from row `place` of `output`, and gives their number.
  WEFT_INLINE std::size_t flush(void* output, std::size_t place) const {
    T* const to = static_cast<T*>(output) + place;
    std::size_t count = 0;
    ((store_compressed(move_to_front(values.at[K], sets[K]), to + count), count += hwy::PopCount(sets[K])), ...);
    return count;
  }

  /// Flushes, and then holds the next step.
  WEFT_INLINE std::size_t exchange(const pack<T, Rows>& next, const auto& condition, void* output, std::size_t place) {
    const auto keep = as_masks<sizeof(compressed_lane<T>), Rows>(condition);
    bits next_sets[] = {set_of(D{}, hn::RebindMask(D{}, keep.at[K]))...};
    (follow(values.at[0], next_sets[K]), ...);
    prefetch_after<sizeof(next)>(static_cast<T*>(output) + place);
    const std::size_t count = flush(output, place);
    convert(values, next);
    ((sets[K] = next_sets[K]), ...);
    return count;
  }

 private:
  /// Hides both from the optimiser, which must then have `set` before it uses `vector`.
  WEFT_INLINE static void follow(hn::Vec<D>& vector, bits& set) { WEFT_OPAQUE_BOTH(vector.raw, set); }
};
