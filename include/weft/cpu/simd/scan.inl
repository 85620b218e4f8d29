// Running sums. Each eight rows are added in one fixed tree, so that floats have the same bits at every vector width.

template <class T>
using scan_rows = pack<T, 8>;

/// In each lane, what `From(lane)` names, or 0 if that is negative.
template <int (*From)(int), class D, std::size_t... Lanes>
WEFT_INLINE hn::Vec<D> moved_lanes(D d, hn::Vec<D> vector, std::index_sequence<Lanes...> /*lanes*/) {
  const hn::RebindToSigned<D> di;
  alignas(64) static constexpr std::int64_t sources[] = {(From(Lanes) < 0 ? 0 : From(Lanes))...};
  alignas(64) static constexpr std::int64_t kept[] = {(From(Lanes) < 0 ? 0 : -1)...};
  const auto moved = hn::TableLookupLanes(vector, hn::SetTableIndices(d, sources));
  if constexpr (((From(Lanes) >= 0) && ...)) return moved;
  else return hn::IfThenElseZero(hn::RebindMask(d, hn::MaskFromVec(hn::Load(di, kept))), moved);
}

template <int (*From)(int), class D>
WEFT_INLINE hn::Vec<D> moved_lanes(D d, hn::Vec<D> vector) {
  return moved_lanes<From>(d, vector, std::make_index_sequence<hn::MaxLanes(D{})>{});
}

/// The last row of the first half of each `2 * Half` rows, for the rows of the second half.
template <int Half>
constexpr int end_of_first_half(int row) {
  return (row & Half) != 0 ? row / Half * Half - 1 : -1;
}
template <int Lane>
constexpr int one_lane(int /*lane*/) {
  return Lane;
}
constexpr int lane_before(int lane) { return lane - 1; }

// Below AVX-512 these three use fixed shuffles: with lookups, a Zen 3 took 1.5 times as long for floats in cache, and
// twice as long for integers.

template <class D>
WEFT_INLINE hn::Vec<D> last_lane(D d, hn::Vec<D> vector) {
  if constexpr (hn::MaxLanes(D{}) == 8) return moved_lanes<one_lane<7>>(d, vector);
  const auto odd = hn::InterleaveUpper(d, vector, vector);
  if constexpr (hn::MaxLanes(D{}) == 4) return hn::ConcatUpperUpper(d, odd, odd);
  else return odd;
}

template <int Half, class D>
WEFT_INLINE hn::Vec<D> ends_of_first_halves(D d, hn::Vec<D> vector) {
  if constexpr (Half == 1) return hn::ShiftLeftLanes<1>(d, vector);
  else if constexpr (hn::MaxLanes(D{}) == 8) return moved_lanes<end_of_first_half<Half>>(d, vector);
  else return hn::ConcatLowerLower(d, hn::InterleaveUpper(d, vector, vector), hn::Zero(d));
}

/// Moves the lanes up by one. `first` has the new one in all of its own.
template <class D>
WEFT_INLINE hn::Vec<D> preceded(D d, hn::Vec<D> vector, hn::Vec<D> first) {
  if constexpr (hn::MaxLanes(D{}) == 2) return hn::InterleaveLower(d, first, vector);
  else if constexpr (hn::MaxLanes(D{}) == 4)
    return hn::CombineShiftRightLanes<1>(d, vector, hn::ConcatLowerLower(d, vector, first));
  else return hn::IfThenElse(hn::FirstN(d, 1), first, moved_lanes<lane_before>(d, vector));
}

template <int Half, class D, std::size_t... K>
WEFT_INLINE void add_first_halves(vectors<D, K...>& rows) {
  constexpr int lanes = hn::MaxLanes(D{});
  if constexpr (Half < lanes) ((rows.at[K] = hn::Add(rows.at[K], ends_of_first_halves<Half>(D{}, rows.at[K]))), ...);
  else
    ((rows.at[K] = (K * lanes & Half) == 0
                       ? rows.at[K]
                       : hn::Add(rows.at[K], last_lane(D{}, rows.at[(K ^ (Half / lanes)) | (Half / lanes - 1)]))),
     ...);
}

/// For rows that are summed within each four. Replaces each by `carry` plus those up to it, and adds all to `carry`.
template <class D, std::size_t... K>
WEFT_INLINE void scan_eight(vectors<D, K...>& rows, hn::Vec<D>& carry, bool inclusive) {
  add_first_halves<4>(rows);
  const hn::Vec<D> ends[] = {hn::Zero(D{}), last_lane(D{}, rows.at[K])...};
  if (!inclusive) [[unlikely]]
    ((rows.at[K] = preceded(D{}, rows.at[K], ends[K])), ...);
  ((rows.at[K] = hn::Add(rows.at[K], carry)), ...);
  carry = hn::Add(carry, ends[sizeof...(K)]);
}

/// Integers can be added in any order. With four lanes it takes fewer shuffles to add, to each running total of the
/// vector before, the four rows that follow it.
template <class D>
struct sliding_sum {
  hn::Vec<D> rows, pairs, totals;  ///< of the vector before

  WEFT_INLINE hn::Vec<D> next(hn::Vec<D> given, bool inclusive) {
    const D d;
    const auto both = hn::Add(given, hn::CombineShiftRightLanes<1>(d, given, hn::ConcatLowerUpper(d, given, rows)));
    totals = hn::Add(totals, hn::Add(both, hn::ConcatLowerUpper(d, both, pairs)));
    rows = given, pairs = both;
    if (inclusive) [[likely]]
      return totals;
    return hn::Sub(totals, given);
  }
};

/// Floats are added as doubles, and integers in 64 bits.
template <class T>
struct running_sum {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  using wide = std::conditional_t<is_real, double, std::int64_t>;
  using stored = std::conditional_t<is_real, T, wide>;

  using tag = typename scan_rows<wide>::tag;
  static constexpr bool slides = !is_real && scan_rows<wide>::lanes == 4;
  /// Doubles have no digits to spare, so they take the offset last. Other types start the carry with it.
  static constexpr bool offsets_last = std::is_same_v<T, double>;

  hn::Vec<tag> carry;
  sliding_sum<tag> window;
  scan_rows<wide> offsets;
  scan_rows<wide> totals;  ///< of every eighth row
  scan_rows<wide> started;

  WEFT_INLINE scan_rows<wide> add(const void* from) {
    scan_rows<wide> rows;
    if constexpr (sizeof(T) == 8) load(rows, from);
    else load_widened<T>(rows, from);
    apply<opcode::add>(totals, totals, rows);
    return rows;
  }

  WEFT_INLINE void start(const void* from) {
    const scan_rows<wide> before = totals;
    started = add(from);
    if constexpr (!is_real) totals = before;  // the carry has their sum
    if constexpr (!slides) add_first_halves<1>(started), add_first_halves<2>(started);
  }

  WEFT_INLINE scan_rows<stored> finish(scan_rows<wide> rows, bool inclusive) {
    if constexpr (slides) rows = {{window.next(rows.at[0], inclusive), window.next(rows.at[1], inclusive)}};
    else scan_eight(rows, carry, inclusive);
    if constexpr (offsets_last) apply<opcode::add>(rows, rows, offsets);
    scan_rows<stored> results;
    convert(results, rows);
    return results;
  }

  /// Starts eight rows and finishes those before. The two overlap, which gained 9% for floats on a Zen 3.
  WEFT_INLINE scan_rows<stored> advance(const void* from, bool inclusive) {
    const scan_rows<wide> earlier = started;
    start(from);
    return finish(earlier, inclusive);
  }

  /// In 16-byte pieces, as few outputs are aligned to more.
  WEFT_INLINE static void stream(const scan_rows<stored>& results, stored* to) {
    const hn::Full128<stored> piece;
    alignas(64) stored all[8];
    store(results, all);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 8; i += hn::MaxLanes(piece)) hn::Stream(hn::Load(piece, all + i), piece, to + i);
  }
};

/// Gives the sum of a block.
template <class T>
bits running_sums(const scan_block& block) {
  using stored = typename running_sum<T>::stored;
  running_sum<T> sum;
  broadcast(sum.offsets, block.offset);
  broadcast(sum.totals, 0);
  const auto zero = sum.totals.at[0];
  sum.carry = sum.offsets_last ? zero : sum.offsets.at[0];
  sum.window = {zero, zero, sum.carry};
  const auto* const from = static_cast<const T*>(block.input);
  auto* const to = static_cast<stored*>(block.output);
  const std::size_t whole = block.count / 8 * 8;
  const std::size_t ahead = block.ahead * sizeof(T);
  const bool inclusive = block.inclusive;
  if (to == nullptr) {
    for (std::size_t row = 0; row < whole; row += 8) prefetch(from + row, 4096), sum.add(from + row);
  } else if (whole != 0) {
    sum.start(from);
    if (block.streaming && reinterpret_cast<std::uintptr_t>(to) % 16 == 0)
      for (std::size_t row = 8; row < whole; row += 8)
        prefetch_far(from + row, ahead), sum.stream(sum.advance(from + row, inclusive), to + row - 8);
    else
      for (std::size_t row = 8; row < whole; row += 8)
        prefetch(to + row, 1024), store(sum.advance(from + row, inclusive), to + row - 8);
    store(sum.finish(sum.started, inclusive), to + whole - 8);
  }
  if (const std::size_t rest = block.count - whole; rest != 0) {
    alignas(T) char spare[8 * sizeof(T)];
    sum.start(pad(spare, sizeof(spare), reinterpret_cast<const char*>(from + whole), rest * sizeof(T)));
    const auto results = sum.finish(sum.started, inclusive);
    if (to != nullptr) store_rows<true>(results, to + whole, rest, false);
  }
  if constexpr (running_sum<T>::slides) sum.carry = last_lane(typename running_sum<T>::tag{}, sum.window.totals);
  const bits total = to_bits(add_halves(sum.totals));
  return sum.is_real ? total : total + to_bits(hn::GetLane(sum.carry)) - block.offset;
}
