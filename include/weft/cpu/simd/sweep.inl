// The loop over a range of rows.

template <class Code, class Totals, bool Ragged>
struct row_context {
  static constexpr bool ragged = Ragged;
  leaves<Code>& inputs;
  Totals& totals;
  std::uint64_t row;  ///< the first of this step
  std::size_t done;   ///< the rows before this step, in this call
  std::size_t rows;   ///< in this step
};

/// Keeps Clang from giving each load and prefetch of a column a counter of its own.
WEFT_INLINE void hide_origin([[maybe_unused]] const char*& column) {
  if constexpr (HWY_TARGET == HWY_AVX2) WEFT_OPAQUE_WORD(column);
}

template <class Code, ir::id Index, class Total, class Room>
WEFT_INLINE void start(Total& total, [[maybe_unused]] const leaves<Code>& inputs, [[maybe_unused]] Room& room) {
  constexpr ir::instruction self = Code::at[Index];
  if constexpr (self.op == opcode::fold) total.start(scalar_at<Code, self.operands[2]>(inputs));
  else if constexpr (is_float(self.type)) total.start(get<Index>(room));
  else total.start();
}

/// AVX-512 adds under a mask for nothing, which saves the select that puts zeros on the rows that a filter drops.
template <class Code, ir::id Index, class Total, class Registers, class Context>
WEFT_INLINE void add_floats(Total& total, Registers& r, const Context& context) {
  constexpr ir::id source = Code::at[Index].operands[0];
  constexpr ir::instruction addend = Code::at[source];
  if constexpr (HWY_TARGET == HWY_AVX3 && Total::in_registers && !Context::ragged && addend.op == opcode::select &&
                !is_scalar(addend, false) && is_zero(Code::at[addend.operands[2]]))
    total.add_where(get<addend.operands[0]>(r), get<addend.operands[1]>(r));
  else total.add(get<source>(r), context);
}

/// Stores one step of one output, and gives the rows stored.
template <class Code, ir::id Index, class Registers, class Context>
WEFT_INLINE std::size_t emit(Registers& r, const Context& context, void* output, std::size_t written, bool streaming) {
  constexpr ir::instruction self = Code::at[Index];
  using T = native<self.type>;
  const auto& values = get<self.operands[0]>(r);
  if constexpr (ir::filters(Code::view)) {
    auto keep = as_masks<(sizeof(T) < 4 ? 4 : sizeof(T)), std::remove_cvref_t<decltype(values)>::rows>(
        get<self.operands[1]>(r));
    if constexpr (Context::ragged) keep_first(keep, context.rows);
    if constexpr (!Context::ragged) prefetch_after<sizeof(values)>(static_cast<T*>(output) + written);
    return compress(values, keep, static_cast<T*>(output) + written);
  } else {
    store_rows<Context::ragged>(values, static_cast<T*>(output) + written, context.rows, streaming);
    return context.rows;
  }
}

template <class Code, ir::id Index, class Totals>
WEFT_INLINE void report(Totals& totals, [[maybe_unused]] const sources& from, bits* results) {
  constexpr ir::id source = Code::at[Index].operands[0];
  constexpr bits position = Code::at[Index].immediate;
  auto& total = get<source>(totals);
  if constexpr (Code::at[source].op == opcode::fold) results[position] = total.finish(from, results);
  else results[position] = total.finish();
}

template <class Code, std::size_t Rows, std::size_t SliceRows, bool Ragged, class = ids<Code::columns>,
          class = ids<Code::aggregates>, class = ids<Code::float_sums>, class = ids<Code::stores>,
          class = ids<Code::results>>
struct sweep;

/// Unless `Ragged`, the loop takes only a multiple of `Rows` rows.
template <class Code, std::size_t Rows, std::size_t SliceRows, bool Ragged, ir::id... Columns, ir::id... Aggregates,
          ir::id... FloatSums, ir::id... Stores, ir::id... Results>
struct sweep<Code, Rows, SliceRows, Ragged, std::integer_sequence<ir::id, Columns...>,
             std::integer_sequence<ir::id, Aggregates...>, std::integer_sequence<ir::id, FloatSums...>,
             std::integer_sequence<ir::id, Stores...>, std::integer_sequence<ir::id, Results...>> {
  using steps = ids<Code::row_steps>;
  using accumulators =
      file<slot<Aggregates, typename decltype(accumulator_for<Code, Aggregates, SliceRows, Rows>())::type>...>;
  static constexpr std::size_t block_rows = Code::form.block_rows();
  static constexpr bool may_split = splits_streams && !Ragged && sizeof...(Columns) == 1 && sizeof...(Stores) == 0;
  /// Asking for twice as many rows at once, in a doubled step, read memory 7% slower.
  static constexpr std::size_t split_rows = Code::form.whole_step(vector_bytes);
  static constexpr bool filters = ir::filters(Code::view);
  /// In the cache, prefetching the output is enough for such a loop, and more cost a Zen 3 up to 20%.
  static constexpr bool is_light_map =
      sizeof...(Stores) > 0 && !filters && Code::form.row_cost <= 8 * Code::form.widest;
  using delayed_lane = native<sizeof...(Stores) == 1 ? Code::at[Code::stores.at[0]].type : scalar::u32>;
  static constexpr bool delays = HWY_TARGET == HWY_AVX2 && !Ragged && filters && sizeof...(Stores) == 1 && Rows <= 32;
  template <ir::id Index>
  static constexpr std::size_t size_at = Code::form.lane_size[Index];

  static std::size_t run(const sources& from, std::uint64_t first, std::size_t count,
                         [[maybe_unused]] void* const* outputs, bits* results) {
    leaves<Code> inputs(from, ids<Code::uniforms>{}, ids<Code::arrays>{});
    ((inputs.array[Columns] += first * size_at<Columns>), ...);
    [[maybe_unused]] const bool distant = from.rows >= 1 << 20;
    const bool split = may_split && from.followed && ((from.rows >= split_stream_bytes / size_at<Columns>) && ...);
    [[maybe_unused]] void* const targets[] = {outputs[Code::at[Stores].immediate]..., nullptr};
    [[maybe_unused]] const bool streaming = from.streaming;

    // What is indexed at run time lives apart from the accumulators, or they could not stay in registers.
    [[maybe_unused]] file<slot<FloatSums, sum_lanes<native<Code::at[Code::at[FloatSums].operands[0]].type>>>...> room;
    [[maybe_unused]] file<slot<Columns, char[Rows * size_at<Columns>]>...> spare;
    accumulators totals;
    (start<Code, Aggregates>(get<Aggregates>(totals), inputs, room), ...);

    [[maybe_unused]] delayed_rows<delayed_lane, Rows> delayed;
    if constexpr (delays) delayed.start();

    std::size_t written = 0, done = 0;
    while (done < count) {
      const std::size_t end = block_rows > 0 && count - done > block_rows ? done + block_rows : count;
      do {
        row_context<Code, accumulators, Ragged> context{inputs, totals, first + done, done, SliceRows};
        if constexpr (Ragged) {
          if (end - done < Rows) [[unlikely]] {
            context.rows = end - done;
            ((inputs.array[Columns] = pad(get<Columns>(spare), Rows * size_at<Columns>, inputs.array[Columns],
                                          context.rows * size_at<Columns>)),
             ...);
          }
        }
        registers<Code, SliceRows> r;
#pragma GCC unroll 16
        for (std::size_t slice = 0; slice < Rows; slice += SliceRows) {
          if constexpr (may_split)
            if (slice % split_rows == 0 && split) [[unlikely]]
              (prefetch_split<split_rows * size_at<Columns>, Code::form.chunk_rows() * size_at<Columns>>(
                   inputs.array[Columns], context.done * size_at<Columns>),
               ...);
          if constexpr (!Ragged || Code::form.heavy())
            if (distant || !is_light_map)
              (prefetch_slice<SliceRows * size_at<Columns>>(inputs.array[Columns], slice * size_at<Columns>, distant),
               ...);
          evaluate_all<Code>(r, context, steps{});
          (add_floats<Code, FloatSums>(get<FloatSums>(totals), r, context), ...);
          ((inputs.array[Columns] += SliceRows * size_at<Columns>), ...);
          context.row += SliceRows, context.done += SliceRows;
        }
        // A step that faults stores nothing, so an output that is also an input still shows what went wrong.
        if ((halted<Aggregates>(totals) || ...)) [[unlikely]] {
          count = 0;
          break;
        }
        [[maybe_unused]] std::size_t stored = 0;
        if constexpr (delays)
          ((stored = delayed.exchange(get<Code::at[Stores].operands[0]>(r), get<Code::at[Stores].operands[1]>(r),
                                      targets[0], written)),
           ...);
        else ((stored = emit<Code, Stores>(r, context, targets[Code::at[Stores].immediate], written, streaming)), ...);
        written += stored;
        (hide_origin(inputs.array[Columns]), ...);
        done += Rows;
      } while (done < end);
      (get<FloatSums>(totals).end_block(), ...);
    }

    if constexpr (delays)
      if (done > 0) written += delayed.flush(targets[0], written);
    if (sizeof...(Stores) > 0 && streaming && from.fences) hwy::FlushStream();
    results[ir::fault_position] = ir::no_row;
    (report<Code, Results>(totals, from, results), ...);
    if (inputs.trapped) results[ir::fault_position] = 0;
    return written;
  }

 private:
  template <ir::id Index>
  WEFT_INLINE static bool halted([[maybe_unused]] accumulators& totals) {
    if constexpr (Code::at[Index].op != opcode::search || Code::at[Index].immediate != ir::halts) return false;
    else return get<Index>(totals).found != ir::no_row;
  }
};

/// The loop for any number of rows.
template <class Code>
inline constexpr sweep_function ragged_sweep = [] {
  constexpr std::size_t rows = Code::form.ragged_step(vector_bytes, inlines_routines);
  return &sweep<Code, rows, rows, true>::run;
}();

/// The loop for a whole number of its steps.
template <class Code>
inline constexpr sweep_function whole_sweep = [] {
  constexpr slicing rows = Code::form.whole_slices(vector_bytes);
  return &sweep<Code, rows.step, rows.slice, false>::run;
}();
