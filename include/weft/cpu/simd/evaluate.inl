// Turns a list of a table's instructions into straight-line vector code over a file of registers.

template <scalar Type, std::size_t LaneSize, std::size_t Rows>
struct register_kind {
  using type = pack<native<Type>, Rows>;
};
template <std::size_t LaneSize, std::size_t Rows>
struct register_kind<scalar::boolean, LaneSize, Rows> {
  using type = mask_pack<LaneSize, Rows>;
};
template <std::size_t Rows>
struct register_kind<scalar::boolean, 0, Rows> {
  using type = flag;
};

template <class Code, ir::id Index, std::size_t Rows>
using register_at = typename register_kind<Code::at[Index].type, Code::form.lane_size[Index], Rows>::type;

/// For the values that `Root` needs or, by default, that a loop does.
template <class Code, std::size_t Rows, std::size_t Root = Code::size>
struct registers {
  static constexpr const auto& plan = Code::template seats<Root>;
  static constexpr auto used = plan.banks;
  template <ir::id... Banks>
  static auto banks_for(std::integer_sequence<ir::id, Banks...>)
      -> file<slot<Banks, register_at<Code, plan.example[Banks], Rows>[plan.seats[Banks]]>...>;

  decltype(banks_for(ids<used>{})) banks;
};

using cpu::get;

template <ir::id Index, class Code, std::size_t Rows, std::size_t Root>
WEFT_TINY auto& get(registers<Code, Rows, Root>& r) {
  constexpr unsigned bank = Code::template seats<Root>.bank[Index], seat = Code::template seats<Root>.seat[Index];
  return cpu::get<bank>(r.banks)[seat];
}

/// The x86 baseline is for old processors, where compile time counts for more than the cost of a call.
inline constexpr bool inlines_routines = HWY_TARGET != HWY_SSE4;

/// The value of an instruction that is the same on every row.
template <class Code, ir::id Index>
WEFT_INLINE bits scalar_at(const leaves<Code>& inputs) {
  if constexpr (Code::at[Index].op == opcode::constant) return Code::at[Index].immediate;
  else return inputs.uniform[Index];
}

/// What the instructions of a routine or a combining function read.
template <class Pack, class Leaves>
struct call_context {
  Pack first, second;
  Leaves& inputs;
};

template <class Code, ir::id Root, class Pack, class Leaves>
WEFT_INLINE void call(Pack& out, const Pack& first, const Pack& second, Leaves& inputs);

template <class Code, ir::id Loop, class Registers, class Context>
WEFT_INLINE void iterate(Registers& r, Context& context);

template <opcode Op, bool Fast, class Pack>
WEFT_INLINE void call_routine(Pack& out, const Pack& first, const Pack& second) {
  using code = routine_code<Op, scalar_of<typename Pack::lane>, Fast && ir::has_fast_form(Op)>;
  std::tuple<> nothing;
  if constexpr (Op == opcode::rsqrt && Fast && WEFT_X86 && sizeof(typename Pack::lane) == 4) estimate_rsqrt(out, first);
  else call<code, code::size - 1>(out, first, second, nothing);
}

/// One copy of a routine for all its callers in a file. By value, so that the caller's registers do not escape.
template <opcode Op, bool Fast, class Pack>
WEFT_OUTLINE Pack call_shared(Pack first, Pack second) {
  Pack out;
  call_routine<Op, Fast>(out, first, second);
  return out;
}

/// A rare routine runs on the baseline target, four rows at a time, so that it is compiled only once.
template <opcode Op, class T>
WEFT_OUTLINE void call_rare(T* lanes, const T* seconds, std::size_t rows) {
  for (std::size_t row = 0; row < rows; row += 4) {
    pack<T, 4> values, second;
    load(values, lanes + row);
    load(second, seconds + row);
    call_routine<Op, false>(values, values, second);
    store(values, lanes + row);
  }
}

template <opcode Op, class Pack, class Condition>
WEFT_INLINE void call_where(Pack& out, const Condition& needed, const Pack& argument, const Pack& otherwise) {
  out = otherwise;
  if (any(needed)) [[unlikely]] {
    constexpr bool takes_two = ir::parameter_count(Op) == 2;
    typename Pack::lane lanes[Pack::rows], seconds[takes_two ? Pack::rows : 1];
    store(argument, lanes);
    if constexpr (takes_two) store(otherwise, seconds);
    baseline::call_rare<Op>(lanes, takes_two ? seconds : lanes, Pack::rows);
    load(out, lanes);
    blend(out, needed, out, otherwise);
  }
}

/// A narrow column or a scalar, in signed lanes of `LaneSize` bytes.
template <class Code, ir::id Index, std::size_t LaneSize, std::size_t Rows>
WEFT_INLINE auto widened(const leaves<Code>& inputs) {
  pack<hwy::SignedFromSize<LaneSize>, Rows> out;
  if constexpr (Code::at[Index].op == opcode::column)
    load_widened<native<Code::at[Index].type>>(out, inputs.array[Index]);
  else broadcast(out, scalar_at<Code, Index>(inputs));
  return out;
}

/// Whether a value's operands are in registers wherever it is. Across a barrier, only the value itself is kept.
template <class Code>
constexpr bool has_operands_at_hand(ir::id index) {
  if constexpr (requires { Code::form.is_kept; })
    if (Code::form.is_kept[index]) return false;
  return !is_scalar(Code::at[index], Code::is_routine);
}

template <class Code, ir::id Index, class Registers, class Context>
WEFT_INLINE void evaluate(Registers& r, [[maybe_unused]] Context& context) {
  constexpr ir::instruction self = Code::at[Index];
  constexpr opcode op = self.op;
  constexpr ir::id a = self.operands[0], b = self.operands[1], c = self.operands[2];
  constexpr ir::instruction first = Code::at[a], second = Code::at[b];
  constexpr bool is_fast = Code::fuses && self.immediate != ir::exactly;
  constexpr std::size_t lane_size = Code::form.lane_size[Index];
  [[maybe_unused]] auto& out = get<Index>(r);

  if constexpr (op == opcode::constant) {
    broadcast(out, self.immediate);
  } else if constexpr (is_scalar(self, Code::is_routine)) {
    broadcast(out, context.inputs.uniform[Index]);
  } else if constexpr (op == opcode::parameter) {
    out = self.immediate == 0 ? context.first : context.second;
  } else if constexpr (op == opcode::row) {
    count_from(out, context.row);
  } else if constexpr (op == opcode::column) {
    load(out, context.inputs.array[Index]);
  } else if constexpr (op == opcode::convert && first.op == opcode::column &&
                       size_of(self.type) > size_of(first.type)) {
    load_widened<native<first.type>>(out, context.inputs.array[a]);
  } else if constexpr (op == opcode::gather) {
    if constexpr (is_same_in_all_lanes<Code::size>(Code::at, a))
      gather_one(out, context.inputs.array[Index], get<a>(r));
    else if constexpr (follows_row(Code::at, a)) gather_rising(out, context.inputs.array[Index], get<a>(r));
    else gather(out, context.inputs.array[Index], get<a>(r));
  } else if constexpr (op == opcode::philox) {
    philox_rows(out, context.row + scalar_at<Code, a>(context.inputs), scalar_at<Code, b>(context.inputs),
                scalar_at<Code, c>(context.inputs));
  } else if constexpr (op == opcode::iterate || op == opcode::outcome) {
    if constexpr (op == opcode::iterate) iterate<Code, Index>(r, context);
  } else if constexpr (op == opcode::trap) {
    out = get<a>(r);
    context.inputs.trapped = context.inputs.trapped || any(get<b>(r));
  } else if constexpr (kind_of(op) == category::aggregate) {
    get<Index>(context.totals).add(get<a>(r), context);
  } else if constexpr (kind_of(op) == category::routine) {
    if constexpr (inlines_routines) call_routine<op, is_fast>(out, get<a>(r), get < arity_of(op) == 2 ? b : a > (r));
    else out = call_shared<op, is_fast>(get<a>(r), get < arity_of(op) == 2 ? b : a > (r));
  } else if constexpr (kind_of(op) == category::rare) {
    call_where<op>(out, get<a>(r), get<b>(r), get<c>(r));
  } else if constexpr (op == opcode::select && is_increment(Code::at, second, c)) {
    count_where(out, get<a>(r), get<c>(r));
  } else if constexpr (op == opcode::select) {
    constexpr auto zero = is_zero(Code::at[c]) ? zero_at::no : is_zero(second) ? zero_at::yes : zero_at::neither;
    blend<zero>(out, get<a>(r), get<b>(r), get<c>(r));
  } else if constexpr (op == opcode::fma) {
    fuse<fusion::exact>(out, get<a>(r), get<b>(r), get<c>(r));
  } else if constexpr (is_fast && ir::may_contract(self, first) && has_operands_at_hand<Code>(a)) {
    constexpr auto how = op == opcode::add ? fusion::add : fusion::subtract_addend;
    fuse<how>(out, get<first.operands[0]>(r), get<first.operands[1]>(r), get<b>(r));
  } else if constexpr (is_fast && ir::may_contract(self, second) && has_operands_at_hand<Code>(b)) {
    constexpr auto how = op == opcode::add ? fusion::add : fusion::subtract_product;
    fuse<how>(out, get<second.operands[0]>(r), get<second.operands[1]>(r), get<a>(r));
  } else if constexpr ((op == opcode::shift_left || op == opcode::shift_right) && second.op == opcode::constant) {
    shift_by<op, static_cast<int>(second.immediate)>(out, get<a>(r));
  } else if constexpr ((op == opcode::equal || op == opcode::less) && lane_size > size_of(first.type)) {
    constexpr std::size_t rows = std::remove_cvref_t<decltype(get<a>(r))>::rows;
    apply<op>(out, widened<Code, a, lane_size, rows>(context.inputs),
              widened<Code, b, lane_size, rows>(context.inputs));
  } else if constexpr (op == opcode::bit_and && self.type == scalar::boolean &&
                       (first.op == opcode::read || second.op == opcode::read)) {
    narrow_variable(out, get<a>(r), get<b>(r));
  } else if constexpr (arity_of(op) == 1) {
    apply<op>(out, get<a>(r));
  } else {
    apply<op>(out, get<a>(r), get<b>(r));
  }
  // Under -ffast-math, the math functions also need their sums in the order given.
  constexpr bool is_fragile = op == opcode::multiply || (WEFT_LOOSE_FLOATS && kind_of(op) == category::primitive);
  if constexpr (is_fragile && is_float(self.type) && !is_scalar(self, Code::is_routine)) seal(out);
}

template <class Code, class Registers, class Context, ir::id... Steps>
WEFT_INLINE void evaluate_all(Registers& r, Context& context, std::integer_sequence<ir::id, Steps...> /*steps*/) {
  // An array and not a fold expression, which Clang limits to 256 terms.
  [[maybe_unused]] const bool in_order[] = {true, (evaluate<Code, Steps>(r, context), true)...};
}

/// The value of instruction `Root` for these parameters.
template <class Code, ir::id Root, class Pack, class Leaves>
WEFT_INLINE void call(Pack& out, const Pack& first, const Pack& second, Leaves& inputs) {
  registers<Code, Pack::rows, Root> r;
  call_context<Pack, Leaves> context{first, second, inputs};
  evaluate_all<Code>(r, context, ids<Code::template steps<Root>>{});
  out = get<Root>(r);
}
