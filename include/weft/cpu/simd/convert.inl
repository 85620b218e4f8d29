// Conversions between packs, whose vectors hold different numbers of rows.

template <class D>
inline constexpr bool holds_floats = hwy::IsFloat<hn::TFromD<D>>();

/// The `Lanes` lanes of `vector` from lane `First`.
template <std::size_t First, std::size_t Lanes, class V>
WEFT_INLINE auto section(V vector) {
  const hn::Half<hn::DFromV<V>> half;
  constexpr std::size_t all = hn::MaxLanes(hn::DFromV<V>{});
  if constexpr (Lanes == all) return vector;
  else if constexpr (First < all / 2) return section<First, Lanes>(hn::LowerHalf(half, vector));
  else return section<First - all / 2, Lanes>(hn::UpperHalf(half, vector));
}

/// The rows of `in` from `First` on.
template <std::size_t First, class D, std::size_t... K, class In>
WEFT_INLINE void take_rows(vectors<D, K...>& out, const In& in) {
  constexpr std::size_t lanes = hn::MaxLanes(D{});
  ((out.at[K] = section<(First + K * lanes) % In::lanes, lanes>(in.at[(First + K * lanes) / In::lanes])), ...);
}

/// Converts lane for lane. It narrows only to or from a float, and then by half.
template <class D, class V>
WEFT_INLINE hn::Vec<D> convert_vector(D to, V vector) {
  using To = hn::TFromD<D>;
  using From = hn::TFromV<V>;
  const hn::DFromV<V> from;
  constexpr bool from_float = hwy::IsFloat<From>();
  constexpr bool from_signed = hwy::IsSigned<From>();
  if constexpr (std::is_same_v<To, From>) {
    return vector;
  } else if constexpr (sizeof(From) < 4 && (sizeof(To) == 8 || holds_floats<D>)) {
    return convert_vector(to, hn::PromoteTo(hn::Rebind<std::int32_t, D>{}, vector));
  } else if constexpr (!from_float && !holds_floats<D>) {
    using Wide = std::conditional_t<from_signed, hwy::MakeSigned<To>, hwy::MakeUnsigned<To>>;
    if constexpr (sizeof(To) == sizeof(From)) return hn::BitCast(to, vector);
    else return hn::BitCast(to, hn::PromoteTo(hn::Rebind<Wide, D>{}, vector));
  } else if constexpr (std::is_same_v<From, float> && sizeof(To) == 8) {
    return convert_vector(to, hn::PromoteTo(hn::Rebind<double, D>{}, vector));
  } else if constexpr (from_float && !hwy::IsSigned<To>()) {
    // Moves the upper half of the range to where the signed conversion reaches it. Only doubles keep a fraction there.
    const hn::RebindToSigned<D> as_signed;
    const auto half = hn::Set(from, static_cast<From>(sign_bit(scalar_of<To>)));
    if constexpr (sizeof(To) < sizeof(From)) {
      const auto moved = convert_vector(as_signed, hn::Sub(hn::Trunc(vector), half));
      return hn::Xor(hn::BitCast(to, moved), hn::Set(to, To{1} << 31));
    } else {
      const auto low = hn::Lt(vector, half);
      const auto moved = hn::BitCast(to, hn::ConvertTo(as_signed, hn::Sub(vector, hn::IfThenZeroElse(low, half))));
      return hn::Or(moved,
                    hn::IfThenZeroElse(hn::RebindMask(to, low), hn::Set(to, static_cast<To>(sign_bit(scalar_of<To>)))));
    }
  } else if constexpr (sizeof(To) < sizeof(From)) {
    if constexpr (from_float) return hn::DemoteTo(to, vector);
    else return convert_lanes(to, vector);  // by way of double, it would be rounded twice
  } else if constexpr (std::is_same_v<From, std::uint32_t> && sizeof(To) == 8) {
    const auto moved = hn::BitCast(hn::Rebind<std::int32_t, D>{}, hn::Xor(vector, hn::Set(from, 0x8000'0000)));
    return hn::Add(hn::PromoteTo(to, moved), hn::Set(to, 0x1p31));
  } else if constexpr (sizeof(To) > sizeof(From)) {
    return hn::PromoteTo(to, vector);
  } else {
    return hn::ConvertTo(to, vector);
  }
}

/// Part `K` of `in` converted to lanes of half the size.
template <std::size_t K, class D, class In>
WEFT_INLINE hn::Vec<D> halved(D to, const In& in) {
  constexpr bool integers = !holds_floats<D> && !holds_floats<typename In::tag>;
  const hn::RebindToUnsigned<D> raw;
  if constexpr (In::parts == 1 && integers) {
    return hn::BitCast(to, hn::TruncateTo(raw, hn::BitCast(hn::RebindToUnsigned<typename In::tag>{}, in.at[0])));
  } else if constexpr (In::parts == 1) {
    return convert_vector(to, in.at[0]);
  } else if constexpr (integers) {
    return hn::BitCast(to, hn::ConcatEven(raw, hn::BitCast(raw, in.at[2 * K + 1]), hn::BitCast(raw, in.at[2 * K])));
  } else {
    const hn::Half<D> half;
    return hn::Combine(to, convert_vector(half, in.at[2 * K + 1]), convert_vector(half, in.at[2 * K]));
  }
}

template <class D, std::size_t... K, class In>
WEFT_INLINE void convert(vectors<D, K...>& out, const In& in) {
  constexpr std::size_t lanes = hn::MaxLanes(D{});
  constexpr std::size_t to_size = sizeof(hn::TFromD<D>);
  constexpr std::size_t from_size = sizeof(typename In::lane);
  constexpr bool from_float = holds_floats<typename In::tag>;
  if constexpr (to_size >= from_size) {
    ((out.at[K] = convert_vector(D{}, section<K * lanes % In::lanes, lanes>(in.at[K * lanes / In::lanes]))), ...);
  } else if constexpr (2 * to_size == from_size && (to_size == 4 || !from_float)) {
    ((out.at[K] = halved<K>(D{}, in)), ...);
  } else {
    pack<hwy::SignedFromSize<from_float ? 4 : from_size / 2>, In::rows> between;
    convert(between, in);
    convert(out, between);
  }
}

/// The lower or upper half of a mask, in lanes of twice the size. Pairing each lane with itself takes fewer shuffles
/// between a vector's 128-bit blocks than extending its sign.
template <bool Upper, class D, class V>
WEFT_INLINE hn::Mask<D> doubled(D to, V mask) {
  const hn::DFromV<V> from;
  const auto lower = hn::BitCast(to, hn::InterleaveLower(from, mask, mask));
  const auto upper = hn::BitCast(to, hn::InterleaveUpper(from, mask, mask));
  if constexpr (vector_bytes == 16) return hn::MaskFromVec(Upper ? upper : lower);
  else if constexpr (Upper) return hn::MaskFromVec(hn::ConcatUpperUpper(to, upper, lower));
  else return hn::MaskFromVec(hn::ConcatLowerLower(to, upper, lower));
}

template <class D, std::size_t... K, class Source, std::size_t... J>
WEFT_INLINE void convert(masks<D, K...>& out, const masks<Source, J...>& in) {
  if constexpr (std::is_same_v<D, Source>) {
    out = in;
  } else if constexpr (HWY_TARGET == HWY_AVX3 && sizeof...(K) >= sizeof...(J) && hn::MaxLanes(D{}) >= 8) {
    constexpr std::size_t lanes = hn::MaxLanes(D{}), given = hn::MaxLanes(Source{});
    ((out.at[K] = mask_section<K * lanes % given>(D{}, in.at[K * lanes / given])), ...);
  } else if constexpr (vector_bytes <= 32 && sizeof...(K) == 2 * sizeof...(J) &&
                       sizeof(hn::TFromD<D>) == 2 * sizeof(hn::TFromD<Source>)) {
    ((out.at[K] = doubled < K % 2 == 1 > (D{}, hn::VecFromMask(Source{}, in.at[K / 2]))), ...);
  } else {
    vectors<D, K...> numbers;
    convert(numbers, vectors<Source, J...>{{hn::VecFromMask(Source{}, in.at[J])...}});
    ((out.at[K] = hn::MaskFromVec(numbers.at[K])), ...);
  }
}

template <class D, std::size_t... K>
WEFT_INLINE void convert(masks<D, K...>& out, flag in) {
  const auto all = hn::MaskFromVec(hn::Set(D{}, static_cast<hn::TFromD<D>>(in.set ? -1 : 0)));
  ((out.at[K] = all), ...);
}

/// A condition, laid out for lanes of `LaneSize` bytes.
template <std::size_t LaneSize, std::size_t Rows, class Condition>
WEFT_INLINE mask_pack<LaneSize, Rows> as_masks(const Condition& condition) {
  mask_pack<LaneSize, Rows> out;
  convert(out, condition);
  return out;
}

/// The first `rows` rows.
template <std::size_t LaneSize, std::size_t Rows>
WEFT_INLINE mask_pack<LaneSize, Rows> first_rows(std::size_t rows) {
  auto out = as_masks<LaneSize, Rows>(flag{true});
  keep_first(out, rows);
  return out;
}
