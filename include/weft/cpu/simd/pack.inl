// A value on the rows of one step. Each type takes as many vectors as it needs, so narrow values fill theirs.

inline constexpr std::size_t vector_bytes = HWY_MAX_BYTES;

template <class D, std::size_t... K>
struct vectors {
  using tag = D;
  using lane = hn::TFromD<D>;
  static constexpr std::size_t lanes = hn::MaxLanes(D{});
  static constexpr std::size_t parts = sizeof...(K);
  static constexpr std::size_t rows = lanes * parts;
  hn::Vec<D> at[parts];
};

/// A condition, laid out for the signed integers of `D`.
template <class D, std::size_t... K>
struct masks {
  using numbers = vectors<D, K...>;
  hn::Mask<D> at[sizeof...(K)];
};

/// A condition that is the same on every row.
struct flag {
  bool set;
};

template <class T, std::size_t Rows>
struct layout {
  static constexpr std::size_t lanes = Rows * sizeof(T) < vector_bytes ? Rows : vector_bytes / sizeof(T);
  template <template <class, std::size_t...> class Holder, std::size_t... K>
  static auto spread(std::index_sequence<K...>) -> Holder<hn::Simd<T, lanes, 0>, K...>;
  using values = decltype(spread<vectors>(std::make_index_sequence<Rows / lanes>{}));
  using conditions = decltype(spread<masks>(std::make_index_sequence<Rows / lanes>{}));
};

template <class T, std::size_t Rows>
using pack = typename layout<T, Rows>::values;

template <std::size_t LaneSize, std::size_t Rows>
using mask_pack = typename layout<hwy::SignedFromSize<LaneSize>, Rows>::conditions;

template <class D, std::size_t... K>
WEFT_INLINE void broadcast(vectors<D, K...>& out, bits value) {
  const auto all = hn::Set(D{}, from_bits<hn::TFromD<D>>(value));
  ((out.at[K] = all), ...);
}

WEFT_INLINE void broadcast(flag& out, bits value) { out.set = value != 0; }

/// The numbers from `first` up, wrapped.
template <class D, std::size_t... K>
WEFT_INLINE void count_from(vectors<D, K...>& out, std::uint64_t first) {
  using T = hn::TFromD<D>;
  const auto start = hn::Set(D{}, static_cast<T>(first));
  ((out.at[K] = hn::Add(start, hn::Iota(D{}, static_cast<T>(K * hn::MaxLanes(D{}))))), ...);
}

/// Clears the condition from row `rows` on, which is below 128.
template <class D, std::size_t... K>
WEFT_INLINE void keep_first(masks<D, K...>& condition, std::size_t rows) {
  vectors<D, K...> row;
  count_from(row, 0);
  const auto limit = hn::Set(D{}, static_cast<hn::TFromD<D>>(rows));
  ((condition.at[K] = hn::And(condition.at[K], hn::Lt(row.at[K], limit))), ...);
}

template <class D, std::size_t... K>
WEFT_INLINE bool any(const masks<D, K...>& condition) {
  auto either = condition.at[0];
  ((either = hn::Or(either, condition.at[K])), ...);
  return !hn::AllFalse(D{}, either);
}

WEFT_INLINE bool any(flag condition) { return condition.set; }

/// The first row of a condition that holds on some.
template <class D, std::size_t... K>
WEFT_INLINE std::size_t first_true(const masks<D, K...>& condition) {
  std::size_t row = 0;
  std::ignore = ((!hn::AllFalse(D{}, condition.at[K]) &&
                  (row = K * hn::MaxLanes(D{}) + hn::FindKnownFirstTrue(D{}, condition.at[K]), true)) ||
                 ...);
  return row;
}

/// Left to itself, GCC reads the memory again for each use of a vector, and out of order. Out of the cache, the
/// disorder alone cost a Zen 4 from 6 to 10%. But AVX2 has too few registers to hold several columns, and a filter on
/// four took 15% longer for it.
template <class D>
WEFT_INLINE hn::Vec<D> load_in_turn(const hn::TFromD<D>*& from, std::size_t part) {
  auto vector = hn::LoadU(D{}, from + part * hn::MaxLanes(D{}));
  if constexpr (HWY_TARGET == HWY_AVX3) WEFT_OPAQUE_BOTH(vector.raw, from);
  return vector;
}

template <class D, std::size_t... K>
WEFT_INLINE void load(vectors<D, K...>& out, const void* from) {
  const auto* lanes = static_cast<const hn::TFromD<D>*>(from);
  ((out.at[K] = load_in_turn<D>(lanes, K)), ...);
}

/// For the loop's own arrays, which the compiler is free to keep in registers.
template <class D, std::size_t... K>
WEFT_INLINE void reload(vectors<D, K...>& out, const hn::TFromD<D>* from) {
  ((out.at[K] = hn::LoadU(D{}, from + K * hn::MaxLanes(D{}))), ...);
}

template <class D, std::size_t... K>
WEFT_INLINE void store(const vectors<D, K...>& values, void* to) {
  (hn::StoreU(values.at[K], D{}, static_cast<hn::TFromD<D>*>(to) + K * hn::MaxLanes(D{})), ...);
}

/// The lanes of a vector, for the few operations that have no vector form.
template <class D>
struct lane_array {
  static constexpr std::size_t size = hn::MaxLanes(D{});
  hn::TFromD<D> at[size];

  lane_array() = default;
  WEFT_INLINE explicit lane_array(hn::Vec<D> vector) { hn::StoreU(vector, D{}, at); }
  [[nodiscard]] WEFT_INLINE hn::Vec<D> vector() const { return hn::LoadU(D{}, at); }

  /// The lanes as unsigned or signed 64-bit numbers, added up.
  [[nodiscard]] WEFT_INLINE bits total() const {
    bits sum = 0;
    for (const auto each : at) sum += to_bits(each);
    return sum;
  }
};
