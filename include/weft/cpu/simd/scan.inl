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
  return hn::And(moved, hn::BitCast(d, hn::Load(di, kept)));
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

template <class D>
WEFT_INLINE hn::Vec<D> last_lane(D d, hn::Vec<D> vector) {
  return moved_lanes<one_lane<hn::MaxLanes(D{}) - 1>>(d, vector);
}

template <int Half, class D, std::size_t... K>
WEFT_INLINE void add_first_halves(vectors<D, K...>& rows) {
  constexpr int lanes = hn::MaxLanes(D{});
  if constexpr (Half < lanes)
    ((rows.at[K] = hn::Add(rows.at[K], moved_lanes<end_of_first_half<Half>>(D{}, rows.at[K]))), ...);
  else
    ((rows.at[K] = (K * lanes & Half) == 0
                       ? rows.at[K]
                       : hn::Add(rows.at[K], last_lane(D{}, rows.at[(K ^ (Half / lanes)) | (Half / lanes - 1)]))),
     ...);
}

/// Replaces each row by `carry` plus those up to it, and adds them all to `carry`.
template <class D, std::size_t... K>
WEFT_INLINE void scan_eight(vectors<D, K...>& rows, hn::Vec<D>& carry, bool inclusive) {
  add_first_halves<1>(rows);
  add_first_halves<2>(rows);
  add_first_halves<4>(rows);
  const hn::Vec<D> ends[] = {hn::Zero(D{}), last_lane(D{}, rows.at[K])...};
  if (!inclusive)
    ((rows.at[K] = hn::IfThenElse(hn::FirstN(D{}, 1), ends[K], moved_lanes<lane_before>(D{}, rows.at[K]))), ...);
  ((rows.at[K] = hn::Add(rows.at[K], carry)), ...);
  carry = hn::Add(carry, ends[sizeof...(K)]);
}

/// Gives the sum of `count` values, and unless `output` is null stores `offset` plus their running sums there. Floats
/// are added as doubles, and integers in 64 bits.
template <class T>
bits running_sums(const void* input, std::size_t count, bits offset, void* output, bool inclusive) {
  using wide = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>;
  using stored = std::conditional_t<std::is_floating_point_v<T>, T, wide>;
  auto carry = hn::Zero(typename scan_rows<wide>::tag{});
  scan_rows<wide> offsets;
  broadcast(offsets, offset);
  char spare[8 * sizeof(T)];
  for (std::size_t done = 0; done < count; done += 8) {
    const char* from = static_cast<const char*>(input) + done * sizeof(T);
    if (count - done < 8) [[unlikely]]
      from = pad(spare, sizeof(spare), from, (count - done) * sizeof(T));
    scan_rows<wide> rows;
    if constexpr (sizeof(T) == 8) load(rows, from);
    else load_widened<T>(rows, from);
    scan_eight(rows, carry, inclusive);
    if (output == nullptr) continue;
    apply<opcode::add>(rows, rows, offsets);
    scan_rows<stored> results;
    convert(results, rows);
    store_rows<true>(results, static_cast<stored*>(output) + done, count - done, false);
  }
  return to_bits(hn::GetLane(carry));
}

/// A copy that bypasses the cache.
template <class Byte>
void stream_bytes(Byte* to, const Byte* from, std::size_t bytes) {
  const hn::ScalableTag<std::uint8_t> d;
  std::size_t done = (0 - reinterpret_cast<std::uintptr_t>(to)) % cache_line;
  if (done > bytes) done = bytes;
  std::memcpy(to, from, done);
  for (; done + cache_line <= bytes; done += cache_line)
    for (std::size_t part = done; part < done + cache_line; part += vector_bytes)
      hn::Stream(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from) + part), d,
                 reinterpret_cast<std::uint8_t*>(to) + part);
  std::memcpy(to + done, from + done, bytes - done);
}
