// The Highway form of each primitive in core/operation.hpp.

template <opcode Op, class V>
WEFT_TINY V primitive(V a) {
  if constexpr (Op == opcode::negate && hwy::IsFloat<hn::TFromV<V>>()) return hn::Neg(a);
  else if constexpr (Op == opcode::negate) return hn::Sub(hn::Zero(hn::DFromV<V>{}), a);
  else if constexpr (Op == opcode::absolute) return hn::Abs(a);
  else if constexpr (Op == opcode::popcount) return hn::PopulationCount(a);
  else if constexpr (Op == opcode::bit_not) return hn::Not(a);
  else if constexpr (Op == opcode::floor) return hn::Floor(a);
  else if constexpr (Op == opcode::ceil) return hn::Ceil(a);
  else if constexpr (Op == opcode::trunc) return hn::Trunc(a);
  else if constexpr (Op == opcode::nearest) return hn::Round(a);
  else if constexpr (Op == opcode::sqrt) return hn::Sqrt(a);
  else static_assert(never<V>, "This operation has no vector form.");
}

template <opcode Op, class V>
WEFT_TINY auto primitive(V a, V b) {
  if constexpr (Op == opcode::bit_and) return hn::And(a, b);
  else if constexpr (Op == opcode::bit_or) return hn::Or(a, b);
  else if constexpr (Op == opcode::bit_xor) return hn::Xor(a, b);
  else if constexpr (Op == opcode::add) return hn::Add(a, b);
  else if constexpr (Op == opcode::subtract) return hn::Sub(a, b);
  else if constexpr (Op == opcode::multiply) return hn::Mul(a, b);
  else if constexpr (Op == opcode::multiply_high) return multiply_high(a, b);
  else if constexpr (Op == opcode::shift_left) return hn::Shl(a, b);
  else if constexpr (Op == opcode::shift_right) return hn::Shr(a, b);
  else if constexpr (Op == opcode::equal) return hn::Eq(a, b);
  else if constexpr (Op == opcode::less) return hn::Lt(a, b);
  else if constexpr (Op == opcode::less_equal) return hn::Le(a, b);
  else if constexpr (Op == opcode::lesser) return lesser(a, b);
  else if constexpr (Op == opcode::greater) return greater(a, b);
  else if constexpr (Op == opcode::divide && hwy::IsFloat<hn::TFromV<V>>()) return hn::Div(a, b);
  else if constexpr (Op == opcode::divide) return divide_lanes(a, b);
  else static_assert(never<V>, "This operation has no vector form.");
}

template <opcode Op, class D, std::size_t... K, class In>
WEFT_INLINE void apply(vectors<D, K...>& out, const In& a) {
  if constexpr (Op == opcode::convert) convert(out, a);
  else if constexpr (Op == opcode::reinterpret) ((out.at[K] = hn::BitCast(D{}, a.at[K])), ...);
  else ((out.at[K] = primitive<Op>(a.at[K])), ...);
}

template <opcode Op, class D, std::size_t... K>
WEFT_INLINE void apply(vectors<D, K...>& out, const vectors<D, K...>& a, const vectors<D, K...>& b) {
  if constexpr (Op == opcode::divide && !holds_floats<D> && sizeof(hn::TFromD<D>) == 4) {
    // A quotient of 32-bit integers that is not whole stays so in double, and truncates to the right one.
    pack<double, vectors<D, K...>::rows> x, y;
    convert(x, a);
    convert(y, b);
    apply<Op>(x, x, y);
    convert(out, x);
  } else {
    ((out.at[K] = primitive<Op>(a.at[K], b.at[K])), ...);
  }
}

/// A comparison, or logic on conditions of any layouts.
template <opcode Op, class D, std::size_t... K, class A, class B>
WEFT_INLINE void apply(masks<D, K...>& out, const A& a, const B& b) {
  if constexpr (Op == opcode::equal || Op == opcode::less || Op == opcode::less_equal) {
    ((out.at[K] = hn::RebindMask(D{}, primitive<Op>(a.at[K], b.at[K]))), ...);
  } else {
    masks<D, K...> x, y;
    convert(x, a);
    convert(y, b);
    if constexpr (Op == opcode::bit_and) ((out.at[K] = both(x.at[K], y.at[K])), ...);
    else ((out.at[K] = primitive<Op>(x.at[K], y.at[K])), ...);
  }
}

/// `a && b` where one is a variable. With `both`, GCC would carry an AVX-512 mask round a loop in an integer register.
template <class D, std::size_t... K>
WEFT_INLINE void narrow_variable(masks<D, K...>& out, const auto& a, const auto& b) {
  masks<D, K...> x, y;
  convert(x, a);
  convert(y, b);
  ((out.at[K] = hn::And(x.at[K], y.at[K])), ...);
}

template <opcode Op, class D, std::size_t... K>
WEFT_INLINE void apply(masks<D, K...>& out, const auto& a) {
  convert(out, a);
  ((out.at[K] = opposite(D{}, out.at[K])), ...);
}

template <opcode Op, int Count, class D, std::size_t... K>
WEFT_INLINE void shift_by(vectors<D, K...>& out, const vectors<D, K...>& a) {
  if constexpr (Op == opcode::shift_left) ((out.at[K] = hn::ShiftLeft<Count>(a.at[K])), ...);
  else ((out.at[K] = hn::ShiftRight<Count>(a.at[K])), ...);
}

/// The ways to combine `a * b` with `c`. Only the first must round once.
enum class fusion : std::uint8_t { exact, add, subtract_addend, subtract_product };

template <fusion How, class D, std::size_t... K>
WEFT_INLINE void fuse(vectors<D, K...>& out, const vectors<D, K...>& a, const vectors<D, K...>& b,
                      const vectors<D, K...>& c) {
  if constexpr (How == fusion::exact) ((out.at[K] = fused(a.at[K], b.at[K], c.at[K])), ...);
  else if constexpr (How == fusion::add) ((out.at[K] = hn::MulAdd(a.at[K], b.at[K], c.at[K])), ...);
  else if constexpr (How == fusion::subtract_addend) ((out.at[K] = hn::MulSub(a.at[K], b.at[K], c.at[K])), ...);
  else ((out.at[K] = hn::NegMulAdd(a.at[K], b.at[K], c.at[K])), ...);
}

/// Which operand of a select is the constant 0, so that a mask can stand in for a blend.
enum class zero_at : std::uint8_t { neither, yes, no };

template <zero_at Zero = zero_at::neither, class D, std::size_t... K, class Condition>
WEFT_INLINE void blend(vectors<D, K...>& out, const Condition& condition, const vectors<D, K...>& yes,
                       const vectors<D, K...>& no) {
  const auto mask = as_masks<sizeof(hn::TFromD<D>), vectors<D, K...>::rows>(condition);
  if constexpr (Zero == zero_at::no)
    ((out.at[K] = hn::IfThenElseZero(hn::RebindMask(D{}, mask.at[K]), yes.at[K])), ...);
  else if constexpr (Zero == zero_at::yes)
    ((out.at[K] = hn::IfThenZeroElse(hn::RebindMask(D{}, mask.at[K]), no.at[K])), ...);
  else ((out.at[K] = hn::IfThenElse(hn::RebindMask(D{}, mask.at[K]), yes.at[K], no.at[K])), ...);
}

/// `condition ? count + 1 : count`. A mask's lanes are -1 already, except on AVX-512, which adds under one.
template <class D, std::size_t... K, class Condition>
WEFT_INLINE void count_where(vectors<D, K...>& out, const Condition& condition, const vectors<D, K...>& count) {
  const auto mask = as_masks<sizeof(hn::TFromD<D>), vectors<D, K...>::rows>(condition);
  if constexpr (HWY_TARGET == HWY_AVX3)
    ((out.at[K] = hn::IfThenElse(hn::RebindMask(D{}, mask.at[K]), hn::Add(count.at[K], hn::Set(D{}, 1)), count.at[K])),
     ...);
  else ((out.at[K] = hn::Sub(count.at[K], hn::VecFromMask(D{}, hn::RebindMask(D{}, mask.at[K])))), ...);
}

/// One step of Newton's from the 12 bits or more that x86 estimates. At 0 and infinity the step's factor is NaN, and
/// at a subnormal, which may be estimated as 0 is, it is negative: `greater` keeps the estimate then.
template <class V>
WEFT_INLINE V estimate_rsqrt(V x) {
  const hn::DFromV<V> d;
  const V root = hn::ApproximateReciprocalSqrt(x), half = hn::Mul(root, hn::Set(d, 0.5F));
  return hn::Mul(half, greater(hn::NegMulAdd(sealed(hn::Mul(x, root)), root, hn::Set(d, 3)), hn::Set(d, 1)));
}

template <class D, std::size_t... K>
WEFT_INLINE void estimate_rsqrt(vectors<D, K...>& out, const vectors<D, K...>& x) {
  ((out.at[K] = estimate_rsqrt(x.at[K])), ...);
}
