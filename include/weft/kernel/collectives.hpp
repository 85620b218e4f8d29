// What the threads of a sub-group, or of a group, do together. As for a barrier, every thread of the group must come
// to each call. The order in which values combine is the same on every device.
#pragma once

#include <weft/ir/passes/sub_groups.hpp>
#include <weft/kernel/array.hpp>
#include <weft/kernel/control.hpp>
#include <weft/kernel/make.hpp>

namespace weft::detail::simt {
struct plus {
  constexpr auto operator()(const auto& a, const auto& b) const { return a + b; }
};

template <class T>
struct total_type {
  using type = T;
};
template <class T>
  requires std::integral<T>
struct total_type<T> {
  using type = decltype(+T{});
};

/// What a reduction or a scan of `Own` computes in: its type, after C++'s promotion.
template <class Own>
using total_of = weft_object<values, typename total_type<plain_of<Own>>::type>;

template <storable T, std::size_t Rows, std::size_t Columns>
constexpr auto declare_array(recording& state, opcode op) {
  constexpr std::size_t length = Rows == 0 ? Columns : Rows * Columns;
  static_assert(length > 0 && length * sizeof(T) <= ir::cause::most_detail,
                "A kernel's own array has at least one element and under 128 MiB; pass a larger one as an argument.");
  const ir::value declared = state.into.leaf(op, word_of<T>, length * sizeof(T) / size_of(word_of<T>));
  return array < T, Rows == 0 ? 1 : 2,
         ir::role::shared >
             (fixed_layout<T>(state, declared, op == opcode::shared ? ir::cause::shared : ir::cause::local, Rows,
                              Columns));
}

constexpr ir::value threads_in_group(recording& state) {
  const auto size = [&](bits dimension) { return state.into.leaf(opcode::group_size, scalar::i32, dimension); };
  const ir::value plane = size(0) * size(1);
  return plane * size(2);
}

/// An `int` that is recorded where it is used: were that at the kernel's start, the CPU would have to keep it across
/// barriers. Its node, like a variable's, holds no value.
template <ir::value (*Record)(ir::recorder&)>
struct on_demand : expression<expr::recorded<int>> {
  using weft_type = int;

  constexpr explicit on_demand(recording& state) : expression<expr::recorded<int>>{{&state, ir::no_id}} {}
  constexpr on_demand(const on_demand&) = default;
  // NOLINTBEGIN(misc-unconventional-assign-operator, cert-oop54-cpp)
  constexpr void operator=(const on_demand& /*other*/) const {
    expr::refuse(node.owner, expr::require_variable<never<on_demand>>);
  }
  template <class Other>
  constexpr void operator=(const Other& /*other*/) const {
    expr::refuse(node.owner, expr::require_variable<never<Other>>);
  }
  // NOLINTEND(misc-unconventional-assign-operator, cert-oop54-cpp)

  [[nodiscard]] constexpr expr::recorded<int> weft_now() const { return {node.owner, Record(node.owner->into).index}; }
};

constexpr ir::value sub_group_number(ir::recorder& into) {
  return ir::rank_in_group(into) >> std::countr_zero(ir::sub_group_size);
}

constexpr ir::value lane_number(ir::recorder& into) { return ir::rank_in_group(into) & (ir::sub_group_size - 1); }

/// A group's threads, counted along x first, make sub-groups of 32 on every device. The last may have fewer.
class sub_group_of {
 public:
  static constexpr int size = ir::sub_group_size;
  on_demand<sub_group_number> id;  ///< of the sub-group, within its group
  on_demand<lane_number> lane;     ///< this thread's number within its sub-group

  constexpr explicit sub_group_of(recording& state) : id(state), lane(state), state_(&state) {}

  /// Waits for the sub-group's threads, which then see what each other stored.
  constexpr void barrier() const { state_->into.leaf(opcode::sub_group_barrier, scalar::boolean); }

  /// `own` as another lane has it. The sub-group is cut into parts of `width` lanes, a power of two, and `source` is
  /// taken modulo that. If there is no such thread, this and the next three give the thread's own value.
  template <class Own, expr::operand Lane>
  [[nodiscard]] constexpr auto shuffle(const Own& own, const Lane& source, int width = size) const {
    const ir::value within = number(source) & (checked(width) - 1);
    return from_lane(own, (number(lane) & -width) | within, width);
  }

  /// From the lane `distance` below this one, within its part.
  template <class Own, expr::operand Distance>
  [[nodiscard]] constexpr auto shuffle_up(const Own& own, const Distance& distance, int width = size) const {
    const ir::value here = number(lane);
    return from_lane(own, here - number(distance), checked(width));
  }

  /// From the lane `distance` above this one, within its part.
  template <class Own, expr::operand Distance>
  [[nodiscard]] constexpr auto shuffle_down(const Own& own, const Distance& distance, int width = size) const {
    const ir::value here = number(lane);
    return from_lane(own, here + number(distance), checked(width));
  }

  /// From the lane whose number differs in the bits of `mask`, within its part.
  template <class Own, expr::operand Mask>
  [[nodiscard]] constexpr auto shuffle_xor(const Own& own, const Mask& mask, int width = size) const {
    const ir::value here = number(lane);
    return from_lane(own, here ^ number(mask), checked(width));
  }

  /// Bit k is set if `condition` holds for lane k.
  template <expr::operand Condition>
  [[nodiscard]] constexpr expr::value<std::uint32_t> ballot(const Condition& condition) const {
    return {*state_, state_->into.emit(opcode::ballot, scalar::u32, ir::truth(state_->lower(condition)))};
  }

  /// The values of the lanes up to this one, combined by an associative `operation`.
  template <class Own, class Operation = plus>
  [[nodiscard]] constexpr total_of<Own> inclusive_scan(const Own& own, Operation operation = {}) const {
    using type = plain_of<total_of<Own>>;
    const control t(*state_);
    auto total = t.var<type>(own);
    t.for_(0, std::countr_zero(ir::sub_group_size), [&](auto step) {
      const auto distance = 1 << step;
      const auto before = shuffle_up(total, distance);
      t.if_(lane >= distance, [&] { total = operation(before, now(total)); });
    });
    return now(total);
  }

  /// The values of all lanes, combined by an associative `operation`.
  template <class Own, class Operation = plus>
  [[nodiscard]] constexpr total_of<Own> reduce(const Own& own, Operation operation = {}) const {
    const auto totals = inclusive_scan(own, operation);
    return shuffle(totals, expr::value<int>(*state_, present() - 1));
  }

 private:
  friend class group_of;

  template <class Object>
  [[nodiscard]] constexpr auto now(const Object& changing) const {
    return assembled<values, plain_of<Object>>(*state_, flattened<plain_of<Object>>(*state_, changing));
  }

  [[nodiscard]] constexpr ir::value number(const auto& operand) const {
    return ir::cast(scalar::i32, state_->lower(operand));
  }

  [[nodiscard]] constexpr int checked(int width) const {
    if (width < 1 || width > size || !std::has_single_bit(to_bits(width))) state_->note(mistake::shuffle_width);
    return width;
  }

  /// The threads that this sub-group has.
  [[nodiscard]] constexpr ir::value present() const {
    const ir::value first = ir::rank_in_group(state_->into) & -size;
    return ir::lesser(threads_in_group(*state_) - first, size);
  }

  template <class Own>
  [[nodiscard]] constexpr auto from_lane(const Own& own, ir::value source, int width) const {
    const ir::value here = number(lane);
    const ir::value in_part = ((source ^ here) & -width) == 0;
    source = ir::select(in_part & (source < present()), source, here);
    leaves_of<plain_of<Own>> all = flattened<plain_of<Own>>(*state_, own);
    for (ir::value& each : all) {
      const ir::value whole = size_of(each.type) < 4 ? ir::cast(scalar::i32, each) : each;
      each = ir::cast(each.type, state_->into.emit(opcode::shuffle, whole.type, whole, source));
    }
    return assembled<values, plain_of<Own>>(*state_, all);
  }

  recording* state_;
};

/// Threads are in order along x first. Each `operation` need only be associative.
class group_of {
 public:
  constexpr explicit group_of(recording& state) : state_(&state) {}

  /// The values of all threads, combined. It is the same for the whole group, so a barrier may depend on it.
  template <class Own, class Operation = plus>
  [[nodiscard]] constexpr total_of<Own> reduce(const Own& own, Operation operation = {}) const {
    return scan(own, operation).all;
  }

  /// The values of the threads up to this one, combined.
  template <class Own, class Operation = plus>
  [[nodiscard]] constexpr total_of<Own> inclusive_scan(const Own& own, Operation operation = {}) const {
    const auto parts = scan(own, operation);
    return after(parts.before, parts.within, operation);
  }

  /// `first`, combined with the values of the threads before this one.
  template <class Own, class First = int, class Operation = plus>
  [[nodiscard]] constexpr total_of<Own> exclusive_scan(const Own& own, const First& first = 0,
                                                       Operation operation = {}) const {
    const sub_group_of sub_group(*state_);
    const control t(*state_);
    const auto parts = scan(own, operation);
    const auto neighbour = sub_group.shuffle_up(parts.within, 1);
    auto total = t.var<plain_of<total_of<Own>>>(first);
    t.if_(sub_group.id > 0, [&] { total = operation(sub_group.now(total), parts.before); });
    t.if_(sub_group.lane > 0, [&] { total = operation(sub_group.now(total), neighbour); });
    return sub_group.now(total);
  }

 private:
  template <class Total>
  struct partial_totals {
    Total within;  ///< the sub-group, up to this thread
    Total before;  ///< the sub-groups before, if there are any
    Total all;
  };

  template <class Total>
  [[nodiscard]] constexpr Total after(const Total& before, const Total& within, auto& operation) const {
    const sub_group_of sub_group(*state_);
    const control t(*state_);
    auto total = t.var(within);
    t.if_(sub_group.id > 0, [&] { total = operation(before, within); });
    return sub_group.now(total);
  }

  template <class Own>
  [[nodiscard]] constexpr partial_totals<total_of<Own>> scan(const Own& own, auto& operation) const {
    const sub_group_of sub_group(*state_);
    const control t(*state_);
    const auto within = sub_group.inclusive_scan(own, operation);
    const auto totals =
        declare_array<plain_of<decltype(within)>, 0, ir::largest_group / ir::sub_group_size>(*state_, opcode::shared);
    const expr::value<int> last_lane(*state_, sub_group.present() - 1), threads(*state_, threads_in_group(*state_));
    t.if_(sub_group.lane == last_lane, [&] { totals[sub_group.id] = within; });
    t.barrier();
    auto all = t.var(totals[0]);
    auto before = all;
    t.for_(1, (threads + (sub_group.size - 1)) >> std::countr_zero(ir::sub_group_size), [&](auto other) {
      before = if_else(other == sub_group.id, all, before);
      all = operation(sub_group.now(all), sub_group.now(totals[other]));
    });
    t.barrier();
    return {within, sub_group.now(before), sub_group.now(all)};
  }

  recording* state_;
};
}  // namespace weft::detail::simt
