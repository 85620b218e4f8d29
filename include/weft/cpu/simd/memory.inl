// Loads that widen, gathers, and stores of every row.

/// Widening straight from memory saves the shuffles that would split a loaded vector.
template <class From, class D, std::size_t... K>
WEFT_INLINE void load_widened(vectors<D, K...>& out, const void* from) {
  const hn::Rebind<From, D> narrow;
  ((out.at[K] = convert_vector(D{}, hn::LoadU(narrow, static_cast<const From*>(from) + K * hn::MaxLanes(D{})))), ...);
}

template <class D, std::size_t... K, class Indices>
WEFT_INLINE void gather(vectors<D, K...>& out, const void* array, const Indices& indices) {
  using T = hn::TFromD<D>;
  if constexpr (sizeof(T) >= sizeof(typename Indices::lane)) {
    pack<hwy::MakeSigned<T>, Indices::rows> matching;
    convert(matching, indices);
    ((out.at[K] = hn::GatherIndex(D{}, static_cast<const T*>(array), matching.at[K])), ...);
  } else {
    typename Indices::lane positions[Indices::rows];
    T elements[Indices::rows];
    store(indices, positions);
    for (std::size_t i = 0; i < Indices::rows; ++i) elements[i] = static_cast<const T*>(array)[positions[i]];
    load(out, elements);
  }
}

/// For indices that each rise by 1 or stay. Unless they are clamped, it is a load.
template <class Pack, class Indices>
WEFT_INLINE void gather_rising(Pack& out, const void* array, const Indices& indices) {
  const auto first = hn::GetLane(indices.at[0]);
  Indices neighbours;
  count_from(neighbours, static_cast<std::uint64_t>(first));
  constexpr std::size_t last = Indices::parts - 1;
  if (hn::AllTrue(typename Indices::tag{}, hn::Eq(indices.at[last], neighbours.at[last]))) [[likely]]
    load(out, static_cast<const typename Pack::lane*>(array) + first);
  else gather(out, array, indices);
}

/// For indices that are all the same.
template <class D, std::size_t... K, class Indices>
WEFT_INLINE void gather_one(vectors<D, K...>& out, const void* array, const Indices& indices) {
  const auto element = hn::Set(D{}, static_cast<const hn::TFromD<D>*>(array)[hn::GetLane(indices.at[0])]);
  ((out.at[K] = element), ...);
}

/// Stores the first `rows` rows and nothing after them.
template <bool Ragged, class D, std::size_t... K>
WEFT_INLINE void store_rows(const vectors<D, K...>& values, hn::TFromD<D>* to, std::size_t rows, bool streaming) {
  using shape = vectors<D, K...>;
  if (Ragged && rows < shape::rows) {
    typename shape::lane all[shape::rows];
    store(values, all);
    std::memcpy(to, all, rows * sizeof(all[0]));
  } else if constexpr (!Ragged && shape::lanes * sizeof(*to) == vector_bytes) {
    if (streaming) [[unlikely]] {
      (hn::Stream(values.at[K], D{}, to + K * shape::lanes), ...);
    } else {
      prefetch_output<sizeof(values)>(to);
      store(values, to);
    }
  } else {
    store(values, to);
  }
}

/// As `memcpy`, but the lines that it fills bypass the cache.
inline void stream_bytes(void* target, const void* source, std::size_t count) {
  const hn::ScalableTag<std::uint8_t> d;
  auto* const to = static_cast<std::uint8_t*>(target);
  const auto* const from = static_cast<const std::uint8_t*>(source);
  const std::size_t lead = (0 - reinterpret_cast<std::uintptr_t>(to)) % cache_line;
  const std::size_t first = lead < count ? lead : count, limit = count - (count - first) % cache_line;
  std::memcpy(to, from, first);
  for (std::size_t i = first; i < limit; i += vector_bytes) hn::Stream(hn::LoadU(d, from + i), d, to + i);
  std::memcpy(to + limit, from + limit, count - limit);
}
