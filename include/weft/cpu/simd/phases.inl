// The loops over a box of threads. Barriers split a kernel into phases, and every vector of the group runs one phase
// before any runs the next. A block that has a barrier is the same for the whole group, and is run once for it.

template <class Code, std::size_t Rows, ir::id... Kept>
auto kept_for(std::integer_sequence<ir::id, Kept...>)
    -> file<slot<Code::size, bits>,  // the live lanes
            slot<Kept, std::conditional_t<Code::at[Kept].varies == ir::variation::uniform, bits,
                                          register_at<Code, Kept, Rows>>>...>;

template <class Code, std::size_t Rows, std::size_t LocalBytes>
struct phases {
  struct kept : decltype(kept_for<Code, Rows>(ids<Code::kept>{})) {};  // a short name, for those of all that use it
  static constexpr bool has_barrier = Code::form.has_barrier;
  const launch_inputs<Code> inputs;
  bool taken = false;  ///< the condition of the branch that ended the last phase

  static void run(box& threads) {
    phases all{launch_inputs<Code>(threads)};
    all.template block<0, Code::size>();
    if (threads.fences) hwy::FlushStream();
  }

 private:
  template <ir::id First, ir::id Last>
  WEFT_INLINE flow block() {
    constexpr ir::id stop = Code::form.phase_end(First, Last);
    constexpr bool tests = stop < Last && Code::at[stop].op == opcode::begin_if;
    if constexpr (First < stop || First == 0 || tests) {
      using shape = typename Code::template phase<First, stop>;
      const flow outcome = phase<First, stop, tests>(ids<shape::inputs>{}, ids<shape::outputs>{});
      if (outcome != flow::next) return outcome;
    }
    if constexpr (stop == Last) {
      return flow::next;
    } else if constexpr (Code::at[stop].op == opcode::barrier) {
      return inputs.threads.fault.happened() ? flow::returned : block<stop + 1, Last>();
    } else {
      constexpr ir::id end = Code::form.end[stop];
      flow outcome = flow::next;
      if constexpr (tests) {
        if (taken) outcome = block<stop + 1, end>();
      } else {
        do outcome = block<stop + 1, end>();
        while (outcome == flow::next || outcome == flow::continued);
        if (outcome == flow::broke) outcome = flow::next;
      }
      return outcome != flow::next ? outcome : block<end + 1, Last>();
    }
  }

  /// The group goes on as its threads that are still live do. A fault ends it at the next barrier.
  template <ir::id First, ir::id Last, bool Tests, ir::id... Inputs, ir::id... Outputs>
  WEFT_INLINE flow phase(std::integer_sequence<ir::id, Inputs...> /*inputs*/,
                         std::integer_sequence<ir::id, Outputs...> /*outputs*/) {
    auto* room = reinterpret_cast<kept*>(inputs.threads.kept);
    char* local = inputs.threads.local;
    flow outcome = flow::returned;
    for (std::uint32_t z = 0; z < (Code::serves == duty::groups ? inputs.size[2] : 1); ++z)
      for (std::uint32_t y = 0; y < (Code::serves == duty::groups ? inputs.size[1] : 1); ++y)
        for (std::uint32_t x = 0; x < inputs.size[0]; x += Rows) {
          cohort own{first_lanes(Rows), {x, y, z}, local};
          if constexpr (First > 0) own.live = get<Code::size>(*room);
          else if (inputs.size[0] - x < Rows) [[unlikely]] own.live = first_lanes(inputs.size[0] - x);

          if (own.live != 0) {
            statements<Code, Rows, kept> vector(inputs, own, room);
            [[maybe_unused]] const bool restored[] = {true, (vector.template restore<Inputs>(), true)...};
            const flow ending = vector.template run<First, Last>();
            [[maybe_unused]] const bool saved[] = {true, (vector.template save<Outputs>(), true)...};
            if constexpr (has_barrier) get<Code::size>(*room) = vector.own.live;
            if (vector.own.live != 0) outcome = ending;
            if constexpr (Tests)
              if (ending == flow::next && vector.own.live != 0) taken = vector.scalars[Code::at[Last].operands[0]] != 0;
          }
          if constexpr (has_barrier) ++room, local += LocalBytes * Rows;
        }
    return outcome;
  }
};

/// Each thread has `LocalBytes` of arrays.
template <class Code, std::size_t LocalBytes>
inline constexpr kernel_loop kernel_loop_for = [] {
  constexpr std::size_t lanes = Code::form.lanes(vector_bytes, inlines_routines, Code::serves);
  using loops = phases<Code, lanes, LocalBytes>;
  return kernel_loop{loops::run, lanes, Code::form.has_barrier ? sizeof(typename loops::kept) : 0};
}();
