// A loop in a pipeline's table. It goes round until the row with the most trips is done; ir/passes/guard.hpp has made
// the other rows keep their state.

template <class Code, ir::id Loop, class = ids<loop_lists<Code, Loop>::carries>,
          class = ids<loop_lists<Code, Loop>::leaves>, class = ids<loop_lists<Code, Loop>::outcomes>>
struct iteration;

template <class Code, ir::id Loop, ir::id... Carries, ir::id... Leaves, ir::id... Outcomes>
struct iteration<Code, Loop, std::integer_sequence<ir::id, Carries...>, std::integer_sequence<ir::id, Leaves...>,
                 std::integer_sequence<ir::id, Outcomes...>> {
  template <class Registers, class Context>
  WEFT_INLINE static void run(Registers& r, Context& context) {
    const auto trips = live_rows(get<Code::at[Loop].operands[0]>(r), 0, context);
    using counts = std::remove_const_t<decltype(trips)>;
    (convert(get<Carries>(r), get<Code::at[Carries].operands[0]>(r)), ...);
    for (typename counts::lane done = 0;; ++done) {
      counts trip;
      broadcast(trip, done);
      mask_pack<sizeof(done), counts::rows> running;
      apply<opcode::less>(running, trip, trips);
      if (!any(running)) break;
      (enter<Leaves>(r, trip, running), ...);
      evaluate_all<Code>(r, context, ids<loop_lists<Code, Loop>::steps>{});
      (convert(get<Carries>(r), get<Code::at[Carries].operands[1]>(r)), ...);
    }
    (convert(get<Outcomes>(r), get<carry_for<Outcomes>>(r)), ...);
  }

 private:
  template <ir::id Reader>
  static constexpr ir::id carry_for = ir::carry_for(Code::view, Loop, Code::at[Reader]);

  template <ir::id Leaf, class Registers>
  WEFT_INLINE static void enter(Registers& r, [[maybe_unused]] const auto& trip, [[maybe_unused]] const auto& running) {
    if constexpr (Code::at[Leaf].op == opcode::trip) get<Leaf>(r) = trip;
    else if constexpr (Code::at[Leaf].op == opcode::running) convert(get<Leaf>(r), running);
    else convert(get<Leaf>(r), get<carry_for<Leaf>>(r));
  }
};

template <class Code, ir::id Loop, class Registers, class Context>
WEFT_INLINE void iterate(Registers& r, Context& context) {
  iteration<Code, Loop>::run(r, context);
}
