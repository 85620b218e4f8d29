// Runs a range of a vectorized table's statements, for one vector of threads.

/// What a launch gives a kernel, copied to where no store can alias it.
template <class Code>
struct launch_inputs {
  box& threads;
  const ir::extents origin = threads.origin, size = threads.size, group = threads.group;
  const bool streaming = threads.streaming;
  bits slots[Code::form.slots + 1];
  bits arrays[Code::form.arrays + 1];

  WEFT_INLINE explicit launch_inputs(box& given) : threads(given) {
    std::memcpy(slots, given.frame->scalars, Code::form.slots * sizeof(bits));
    std::memcpy(arrays, static_cast<const void*>(given.frame->arrays), Code::form.arrays * sizeof(bits));
  }

  template <opcode Op, bits Which>
  [[nodiscard]] WEFT_INLINE bits leaf(const cohort& own) const {
    if constexpr (Op == opcode::constant) return Which;
    else if constexpr (Op == opcode::given) return slots[Which];
    else if constexpr (Op == opcode::input || Op == opcode::output) return arrays[Which];
    else if constexpr (Op == opcode::thread_index) return own.first[Which];
    else if constexpr (Op == opcode::global_index) return origin[Which] + own.first[Which];
    else if constexpr (Op == opcode::group_index) return group[Which];
    else if constexpr (Op == opcode::group_size) return size[Which];
    else if constexpr (Op == opcode::grid_size) return threads.frame->grid[Which];
    else if constexpr (Op == opcode::table) return reinterpret_cast<bits>(threads.frame->attachments[Which].address);
    else if constexpr (Op == opcode::sized_shared) return reinterpret_cast<bits>(threads.shared);
    else if constexpr (Op == opcode::local) return reinterpret_cast<bits>(own.local);
    else return monotonic_nanoseconds();
  }

  WEFT_INLINE void note_fault(const cohort& own, int lane, bits cause, bits index) const {
    const ir::extents& grid = threads.frame->grid;
    const bits row = bits{origin[2] + own.first[2]} * grid[1] + origin[1] + own.first[1];
    const bits thread = row * grid[0] + origin[0] + own.first[0] + to_bits(lane);
    if (thread < threads.fault.thread) threads.fault = {thread, cause, index};
  }
};

template <class Code, std::size_t Rows, class Kept>
struct statements {
  const launch_inputs<Code>& inputs;
  Kept* kept;
  cohort own;
  bits scalars[Code::size];
  registers<Code, Rows> r;

  WEFT_INLINE statements(const launch_inputs<Code>& given, const cohort& threads, Kept* room)
      : inputs(given), kept(room), own(threads) {}

  template <ir::id First, ir::id Last>
  WEFT_INLINE flow run() {
    constexpr ir::id stop = Code::straight_end(First, Last);
    straight<First>(std::make_integer_sequence<ir::id, stop - First>{});
    if constexpr (stop == Last) {
      return flow::next;
    } else {
      constexpr ir::id after = opens_block(Code::at[stop].op) ? Code::form.end[stop] + 1 : stop + 1;
      const flow outcome = control<stop>();
      return outcome != flow::next ? outcome : run<after, Last>();
    }
  }

  /// Takes up a value that an earlier phase made.
  template <ir::id Index>
  WEFT_INLINE void restore() {
    if constexpr (is_recomputed(Code::at[Index])) step<Index, false>();
    else if constexpr (is_scalar_at<Index>) set<Index>(get<Index>(*kept));
    else get<Index>(r) = get<Index>(*kept);
  }

  template <ir::id Index>
  WEFT_INLINE void save() {
    if constexpr (is_scalar_at<Index>) get<Index>(*kept) = scalars[Index];
    else get<Index>(*kept) = get<Index>(r);
  }

 private:
  template <ir::id Index>
  static constexpr bool is_scalar_at = Code::at[Index].varies == ir::variation::uniform;

  template <ir::id First, ir::id... Offsets>
  WEFT_INLINE void straight(std::integer_sequence<ir::id, Offsets...> /*offsets*/) {
    [[maybe_unused]] const bool in_order[] = {true,
                                              (step<First + Offsets, Code::form.is_kept[First + Offsets]>(), true)...};
  }

  template <ir::id Index>
  WEFT_INLINE flow control() {
    constexpr ir::instruction self = Code::at[Index];
    constexpr ir::id a = self.operands[0], end = Code::form.end[Index];
    if constexpr (self.op == opcode::begin_if && self.immediate == rarely) {
      if (scalars[a] != 0) [[unlikely]]
        return run<Index + 1, end>();
      return flow::next;
    } else if constexpr (self.op == opcode::begin_if) {
      return scalars[a] != 0 ? run<Index + 1, end>() : flow::next;
    } else if constexpr (self.op == opcode::begin_loop) {
      for (;;) {
        const flow outcome = run<Index + 1, end>();
        if (outcome == flow::broke) return flow::next;
        if (outcome == flow::returned) return outcome;
      }
    } else if constexpr (self.op == opcode::loop_while) {
      return scalars[a] != 0 ? flow::next : flow::broke;
    } else if constexpr (self.op == opcode::retire || self.op == opcode::return_) {
      own.live &= self.op == opcode::retire ? ~scalars[a] : 0;
      return own.live != 0 ? flow::next : flow::returned;
    } else {
      return self.op == opcode::break_ ? flow::broke : flow::continued;
    }
  }

  template <ir::id Index>
  WEFT_INLINE void set(bits number) {
    scalars[Index] = number;
    if constexpr (Code::form.in_vector[Index]) broadcast(get<Index>(r), number);
  }

  template <ir::id Index, bool Keeps>
  WEFT_INLINE void step() {
    constexpr ir::instruction self = Code::at[Index];
    constexpr opcode op = self.op;
    if constexpr (is_scalar_at<Index>) set<Index>(scalar_at<Index>());
    else if constexpr (kind_of(op) <= category::rare) evaluate<Code, Index>(r, *this);
    else if constexpr (op == opcode::ramp) count_from(get<Index>(r), scalars[self.operands[0]]);
    else if constexpr (op == opcode::variable || op == opcode::read) copy<Index, self.operands[0]>();
    else if constexpr (op == opcode::assign) copy<self.operands[0], self.operands[1]>();
    else if constexpr (op == opcode::require) require<Index>();
    else if constexpr (op == opcode::call || op == opcode::pure_call) call_external<Index>();
    else if constexpr (op == opcode::sleep)
      sleep_for(std::min(from_bits<std::uint32_t>(scalars[self.operands[0]]), longest_sleep));
    else if constexpr (op == opcode::fence) fence(static_cast<memory_scope>(self.immediate));
    else if constexpr (!is_transparent(op)) touch<Index>();
    if constexpr (op == opcode::assign && is_float(self.type)) settle(get<self.operands[0]>(r));
    if constexpr (Keeps) save<Index>();
  }

  WEFT_INLINE static void fence(memory_scope scope) {
    if (scope != memory_scope::group) std::atomic_thread_fence(std::memory_order_seq_cst);
  }

  template <ir::id Index>
  WEFT_INLINE bits scalar_at() {
    constexpr ir::instruction self = Code::at[Index];
    constexpr opcode op = self.op;
    constexpr ir::id a = self.operands[0], b = self.operands[1], c = self.operands[2];
    if constexpr (op == opcode::lane_count) return Rows;
    else if constexpr (arity_of(op) == 0) return inputs.template leaf<op, self.immediate>(own);
    else if constexpr (kind_of(op) == category::primitive)
      return scalar_step<op, self.type, Code::at[a].type>(scalars[a], arity_of(op) > 1 ? scalars[b] : 0,
                                                          arity_of(op) > 2 ? scalars[c] : 0);
    else if constexpr (op == opcode::lanes_below) return lanes_below<Code::at[a].type, Rows>(scalars[a], scalars[b]);
    else if constexpr (op == opcode::lane_set) return set_of(get<a>(r));
    else if constexpr (op == opcode::any_live && Code::all_live && Code::at[a].op == opcode::lane_set)
      return to_bits(any(get<Code::at[a].operands[0]>(r)));
    else if constexpr (op == opcode::any_live) return to_bits((scalars[a] & own.live) != 0);
    else if constexpr (op == opcode::fetch) return single<a>();
    else if constexpr (op != opcode::first_lane) return scalars[a];
    else if constexpr (self.type == scalar::boolean) return set_of(get<a>(r)) & 1;
    else return to_bits(hn::GetLane(get<a>(r).at[0]));
  }

  template <ir::id To, ir::id From>
  WEFT_INLINE void copy() {
    if constexpr (is_scalar_at<To>) scalars[To] = scalars[From];
    else convert(get<To>(r), get<From>(r));
  }

  template <ir::id Place>
  WEFT_INLINE bits single() {
    native<Code::at[Place].type> element{};
    if (scalars[Code::at[Place].operands[2]] != 0) [[likely]]  // NOLINTNEXTLINE(performance-no-int-to-ptr)
      std::memcpy(&element, reinterpret_cast<const void*>(scalars[Code::at[Place].operands[0]]), sizeof(element));
    return to_bits(element);
  }

  template <ir::id Index>
  WEFT_INLINE const auto& vector_or_scalar() {
    if constexpr (Code::form.in_vector[Index]) return get<Index>(r);
    else return scalars[Index];
  }

  template <ir::id Index>
  WEFT_INLINE void touch() {
    constexpr ir::instruction self = Code::at[Index], place = Code::at[self.operands[0]];
    constexpr access how = access::of(place);
    const auto& indices = vector_or_scalar<place.operands[1]>();
    [[maybe_unused]] const lane_places<native<place.type>, Rows, how, std::remove_cvref_t<decltype(indices)>> lanes{
        scalars[place.operands[0]], indices, scalars[place.operands[2]] & own.live};
    if constexpr (self.op == opcode::fetch && how.lanes == spread::single) {
      broadcast(get<Index>(r), single<self.operands[0]>());
    } else if constexpr (self.op == opcode::fetch) {
      fetch(get<Index>(r), lanes, inputs.streaming);
    } else if constexpr (self.op == opcode::put) {
      put(get<self.operands[1]>(r), lanes, inputs.streaming);
    } else {
      lane_updater<pack<native<self.type>, Rows>, ir::atomic_form::of(self).what, how.is_global,
                   Code::form.is_used[Index]>
          updater{row_array(get<self.operands[1]>(r)), row_array(get<self.operands[2]>(r))};
      lanes.each(updater);
      reload(get<Index>(r), updater.rows.at);
    }
  }

  template <ir::id Index>
  WEFT_INLINE bits lane_of(int lane) {
    if constexpr (is_scalar_at<Index>) return scalars[Index];
    else return to_bits(row_array(get<Index>(r)).at[lane]);
  }

  template <ir::id Index>
  WEFT_INLINE void require() {
    constexpr ir::instruction self = Code::at[Index];
    if (const bits failed = scalars[self.operands[0]] & own.live; failed != 0) [[unlikely]] {
      const int lane = std::countr_zero(failed);
      const bits index = lane_of<self.operands[1]>(lane) + ((self.immediate & from_ramp) != 0 ? to_bits(lane) : 0);
      inputs.note_fault(own, lane, self.immediate & ~from_ramp, wrap(Code::at[self.operands[1]].type, index));
      own.live &= ~failed;
    }
  }

  template <ir::id List>
  WEFT_INLINE bits* list_arguments(bits* next, int lane) {
    if constexpr (Code::at[List].op == opcode::join) {
      return list_arguments<Code::at[List].operands[1]>(list_arguments<Code::at[List].operands[0]>(next, lane), lane);
    } else {
      *next = lane_of<List>(lane);
      return next + 1;
    }
  }

  template <ir::id Index>
  WEFT_INLINE void call_external() {
    constexpr ir::instruction self = Code::at[Index], list = Code::at[self.operands[0]];
    const ir::external_function& function = *inputs.threads.frame->attachments[self.immediate].function;
    native<self.type> results[Rows] = {};
    for (bits left = scalars[list.operands[1]] & own.live; left != 0; left &= left - 1) {
      bits arguments[ir::most_call_arguments];
      const int lane = std::countr_zero(left);
      list_arguments<list.operands[0]>(arguments, lane);
      results[lane] = from_bits<native<self.type>>(function.call(function, arguments));
    }
    reload(get<Index>(r), results);
  }
};
