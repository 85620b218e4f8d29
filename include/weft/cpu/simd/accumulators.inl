// What each kind of aggregate keeps while a loop runs. `add` takes one step's rows, of which a ragged step may have
// only the first `context.rows`; `finish` gives the result. None can overflow within `shape::chunk_rows`.

/// `values` with `rest` on the rows past the end.
template <class Pack, class Context>
WEFT_INLINE Pack live_rows(Pack values, bits rest, const Context& context) {
  if constexpr (Context::ragged) {
    Pack filler;
    broadcast(filler, rest);
    blend(values, first_rows<sizeof(typename Pack::lane), Pack::rows>(context.rows), values, filler);
  }
  return values;
}

template <class Masks>
struct counter;

template <>
struct counter<flag> {
  bits count;

  WEFT_INLINE void start() { count = 0; }
  WEFT_INLINE void add(flag keep, const auto& context) { count += keep.set ? context.rows : 0; }
  [[nodiscard]] WEFT_INLINE bits finish() const { return count; }
};

template <class D, std::size_t... K>
struct counter<masks<D, K...>> {
  // Subtracting a mask's vector is one instruction, but AVX-512 has no such vector and 8-bit lanes would overflow.
  static constexpr bool in_lanes = sizeof(hn::TFromD<D>) > 1 && HWY_TARGET != HWY_AVX3;
  hn::Vec<D> lanes;
  bits count;

  WEFT_INLINE void start() {
    lanes = hn::Zero(D{});
    count = 0;
  }
  template <class Context>
  WEFT_INLINE void add(masks<D, K...> keep, const Context& context) {
    if constexpr (Context::ragged) keep_first(keep, context.rows);
    if constexpr (in_lanes) ((lanes = hn::Sub(lanes, hn::VecFromMask(D{}, keep.at[K]))), ...);
    else count += (hn::CountTrue(D{}, keep.at[K]) + ...);
  }
  [[nodiscard]] WEFT_INLINE bits finish() const { return in_lanes ? lane_array<D>(lanes).total() : count; }
};

template <std::size_t LaneSize, std::size_t Rows>
struct searcher {
  bits found;

  WEFT_INLINE void start() { found = ir::no_row; }
  template <class Context>
  WEFT_INLINE void add(const auto& condition, const Context& context) {
    auto hits = as_masks < LaneSize == 0 ? 1 : LaneSize, Rows > (condition);
    if constexpr (Context::ragged) keep_first(hits, context.rows);
    if (any(hits) && found == ir::no_row) [[unlikely]]
      found = context.row + first_true(hits);
  }
  [[nodiscard]] WEFT_INLINE bits finish() const { return found; }
};

/// Sums integers to 64 bits without widening each of them that far.
template <class T, std::size_t Rows>
struct integer_sum {
  using addends = pack<std::conditional_t<(sizeof(T) < 4), std::int16_t, T>, Rows>;
  using tag = hn::Repartition<std::conditional_t<(sizeof(T) < 4), std::int32_t, T>, typename addends::tag>;
  hn::Vec<tag> wrapped;  ///< the sum, modulo the lane's range
  hn::Vec<tag> upper;    ///< for 32-bit addends, the sum of their upper halves, which restores what wrapped
  bits bias;             ///< what was taken off to make unsigned 16-bit addends signed

  WEFT_INLINE void start() {
    wrapped = upper = hn::Zero(tag{});
    bias = 0;
  }
  WEFT_INLINE void add(const pack<T, Rows>& values, const auto& context) {
    addends live;
    convert(live, live_rows(values, 0, context));
    add_parts(live);
    if constexpr (std::is_same_v<T, std::uint16_t>) bias += 0x8000 * Rows;
  }
  [[nodiscard]] WEFT_INLINE bits finish() const {
    if constexpr (sizeof(T) != 4) {
      return lane_array<tag>(wrapped).total() + bias;
    } else {
      const hn::RebindToUnsigned<tag> raw;
      const lane_array<hn::RebindToUnsigned<tag>> lower(hn::BitCast(raw, hn::Sub(wrapped, hn::ShiftLeft<16>(upper))));
      return (lane_array<tag>(upper).total() << 16) + lower.total();
    }
  }

 private:
  template <class D, std::size_t... K>
  WEFT_INLINE void add_parts(const vectors<D, K...>& live) {
    if constexpr (std::is_same_v<T, std::uint16_t>)
      ((wrapped = add_pairs(wrapped, hn::Xor(live.at[K], hn::Set(D{}, -0x8000)))), ...);
    else if constexpr (sizeof(T) < 4) ((wrapped = add_pairs(wrapped, live.at[K])), ...);
    else ((wrapped = hn::Add(wrapped, live.at[K])), ...);
    if constexpr (sizeof(T) == 4) ((upper = hn::Add(upper, hn::ShiftRight<16>(live.at[K]))), ...);
  }
};

/// Adds the upper half of the lanes to the lower until one is left.
template <class D, std::size_t... K>
WEFT_INLINE hn::TFromD<D> add_halves(const vectors<D, K...>& all) {
  constexpr std::size_t rows = vectors<D, K...>::rows;
  if constexpr (rows == 1) {
    return hn::GetLane(all.at[0]);
  } else {
    pack<hn::TFromD<D>, rows / 2> low, high;
    take_rows<0>(low, all);
    take_rows<rows / 2>(high, all);
    apply<opcode::add>(low, low, high);
    return add_halves(low);
  }
}

/// The end of a float sum. All targets call the baseline's copy, so that it is compiled once.
template <class T>
WEFT_OUTLINE bits add_lanes(const sum_lanes<T>& lanes) {
  pack<T, sum_lanes<T>::count> total;
  reload(total, lanes.total);
  return to_bits(static_cast<double>(add_halves(total)));
}

/// Adds in the order that `sum_lane_bytes` and `sum_depth` fix. A step of `StepRows` comes in slices of `Rows`.
template <class T, std::size_t Rows, std::size_t StepRows>
struct float_sum {
  static constexpr std::size_t count = sum_lanes<T>::count;
  static constexpr bool in_registers = StepRows >= count;
  using all_lanes = pack<T, count>;
  all_lanes block;
  sum_lanes<T>* memory;

  WEFT_INLINE void start(sum_lanes<T>& room) {
    memory = &room;
    broadcast(block, 0);
    store(block, memory->total);
    if constexpr (!in_registers) store(block, memory->block);
  }
  WEFT_INLINE void add(const pack<T, Rows>& values, const auto& context) {
    if constexpr (in_registers) add_parts(live_rows(values, 0, context));
    else add_to(memory->block + context.done % count, live_rows(values, 0, context));
  }
  /// Skipping a row gives the same bits as adding +0, because a sum that starts at +0 is never -0.
  template <class D, std::size_t... K>
  WEFT_INLINE void add_where(const auto& condition, const vectors<D, K...>& values) {
    const auto keep = as_masks<sizeof(T), Rows>(condition);
    constexpr std::size_t parts = all_lanes::parts;
    ((block.at[K % parts] = hn::IfThenElse(hn::RebindMask(D{}, keep.at[K]), hn::Add(block.at[K % parts], values.at[K]),
                                           block.at[K % parts])),
     ...);
  }
  WEFT_INLINE void end_block() {
    if constexpr (!in_registers) reload(block, memory->block);
    add_to(memory->total, block);
    broadcast(block, 0);
    if constexpr (!in_registers) store(block, memory->block);
  }
  [[nodiscard]] WEFT_INLINE bits finish() const { return baseline::add_lanes(*memory); }

 private:
  template <class D, std::size_t... K>
  WEFT_INLINE void add_parts(const vectors<D, K...>& live) {
    ((block.at[K % all_lanes::parts] = hn::Add(block.at[K % all_lanes::parts], live.at[K])), ...);
    if constexpr (Rows < count) rotate<sizeof...(K)>(block);
  }
  /// Brings the lanes of the next slice to the front. Over a whole step, that only renames registers.
  template <std::size_t Parts, class D, std::size_t... K>
  WEFT_INLINE static void rotate(vectors<D, K...>& lanes) {
    lanes = {{lanes.at[(K + Parts) % sizeof...(K)]...}};
  }
  template <class Pack>
  WEFT_INLINE static void add_to(T* lanes, const Pack& values) {
    Pack sums;
    reload(sums, lanes);
    apply<opcode::add>(sums, sums, values);
    store(sums, lanes);
  }
};

/// Folds `count` values, a power of two, by the combining function of instruction `Fold`. It overwrites them, and
/// reads up to 16 bytes or four values more. All targets call the baseline's copy.
template <class Code, ir::id Fold, class T>
WEFT_OUTLINE bits fold_lanes(const sources& from, T* lanes, std::size_t count, bits* results) {
  using part = pack<T, (sizeof(T) < 4 ? 16 / sizeof(T) : 4)>;
  leaves<Code> inputs(from, ids<Code::uniforms>{}, ids<Code::arrays>{});
  for (std::size_t half = count / 2; half > 0; half /= 2)
    for (std::size_t i = 0; i < half; i += part::rows) {
      part low, high;
      reload(low, lanes + i);
      reload(high, lanes + half + i);
      if constexpr (Code::at[Code::at[Fold].operands[1]].op == opcode::trap) {
        // The lanes past the half would count rows twice, which could fault. With the identity they cannot.
        part identity;
        call<Code, Code::at[Fold].operands[2]>(identity, low, high, inputs);
        blend(high, first_rows<sizeof(T), part::rows>(half), high, identity);
      }
      call<Code, Code::at[Fold].operands[1]>(low, low, high, inputs);
      store(low, lanes + i);
    }
  if (inputs.trapped) results[ir::fault_position] = 0;
  return to_bits(lanes[0]);
}

/// Combines a step's vectors in a tree, so that one register and one link of a dependency chain serve for them all.
template <class Code, ir::id Fold, class T, std::size_t Rows>
struct folder {
  static constexpr std::size_t width = pack<T, Rows>::lanes < 4 ? 4 : pack<T, Rows>::lanes;
  using part = pack<T, width>;
  part lanes;
  bits identity;

  WEFT_INLINE void start(bits given) { broadcast(lanes, identity = given); }
  WEFT_INLINE void add(const pack<T, Rows>& values, const auto& context) {
    part all;
    combine<0, Rows / width>(all, live_rows(values, identity, context), context.inputs);
    call<Code, Code::at[Fold].operands[1]>(lanes, lanes, all, context.inputs);
  }
  [[nodiscard]] WEFT_INLINE bits finish(const sources& from, bits* results) const {
    T spilled[width + 16];
    pack<T, 16> padding;
    broadcast(padding, identity);
    store(lanes, spilled);
    store(padding, spilled + width);
    // When GCC 12 sees a callee that only this file has, it leaves out the `vzeroupper` that SSE code needs first. That
    // cost a Zen 3 about 100 ns a call.
    auto* fold = &baseline::fold_lanes<Code, Fold, T>;
    WEFT_OPAQUE_WORD(fold);
    return fold(from, spilled, width, results);
  }

 private:
  template <std::size_t First, std::size_t Count>
  WEFT_INLINE static void combine(part& out, const pack<T, Rows>& values, leaves<Code>& inputs) {
    if constexpr (Count == 1) {
      take_rows<First * width>(out, values);
    } else {
      part other;
      combine<First, Count / 2>(out, values, inputs);
      combine<First + Count / 2, Count / 2>(other, values, inputs);
      call<Code, Code::at[Fold].operands[1]>(out, out, other, inputs);
    }
  }
};

template <class Code, ir::id Index, std::size_t Rows, std::size_t StepRows>
auto accumulator_for() {
  constexpr opcode op = Code::at[Index].op;
  constexpr scalar type = Code::at[Code::at[Index].operands[0]].type;
  constexpr std::size_t lane_size = Code::form.lane_size[Index];
  if constexpr (op == opcode::count)
    return std::type_identity<counter<typename register_kind<type, lane_size, Rows>::type>>{};
  else if constexpr (op == opcode::search) return std::type_identity<searcher<lane_size, Rows>>{};
  else if constexpr (op == opcode::fold) return std::type_identity<folder<Code, Index, native<type>, Rows>>{};
  else if constexpr (is_float(type)) return std::type_identity<float_sum<native<type>, Rows, StepRows>>{};
  else return std::type_identity<integer_sum<native<type>, Rows>>{};
}
