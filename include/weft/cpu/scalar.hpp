// Instantiates a table as plain scalar code, for work that has one thread's worth at a time.
#pragma once

#include <weft/cpu/targets.hpp>

#include <cstring>
#include <utility>

namespace weft::detail::cpu::inline WEFT_BUILD {
/// It is a few instructions once flattened, which GCC would not do to a function that it must inline.
template <opcode Op, scalar To, scalar From>
inline WEFT_FLATTEN bits scalar_primitive(bits a, bits b, bits c) {
  const bits result = meaning(Op, To, From, a, b, c);
  if constexpr (Op != opcode::multiply || !is_float(To)) return result;
  else {
    auto product = from_bits<native<To>>(result);
    WEFT_OPAQUE(product);
    return to_bits(product);
  }
}

template <opcode Op, scalar Type>
bits scalar_routine(bits x, bits y);

/// One thread of a frozen table that has no group, no `require` and no `return_`; or one call of a routine.
template <class Table>
struct scalar_thread {
  const ir::launch_frame* frame;
  char* local;
  bits given[2];  ///< a routine's parameters, or the thread's index along x
  bits values[Table::size];

  template <ir::id First, ir::id Last>
  WEFT_INLINE flow run() {
    constexpr ir::id stop = next_control(First, Last);
    straight<First>(std::make_integer_sequence<ir::id, stop - First>{});
    if constexpr (stop == Last) {
      return flow::next;
    } else {
      constexpr ir::id end = opens_block(Table::at[stop].op) ? end_of(stop) : stop;
      const flow outcome = control<stop, end>();
      return outcome != flow::next ? outcome : run<end + 1, Last>();
    }
  }

 private:
  static constexpr ir::id next_control(ir::id first, ir::id last) {
    while (first < last && (Table::at[first].op < opcode::begin_if || Table::at[first].op > opcode::end)) ++first;
    return first;
  }

  static constexpr ir::id end_of(ir::id block) {
    for (int depth = 1; depth != 0;) {
      const opcode op = Table::at[++block].op;
      depth += opens_block(op) ? 1 : op == opcode::end ? -1 : 0;
    }
    return block;
  }

  template <ir::id First, ir::id... Offsets>
  WEFT_INLINE void straight(std::integer_sequence<ir::id, Offsets...> /*offsets*/) {
    [[maybe_unused]] const bool in_order[] = {true, (values[First + Offsets] = step<First + Offsets>(), true)...};
  }

  template <ir::id Index, ir::id End>
  WEFT_INLINE flow control() {
    constexpr ir::instruction self = Table::at[Index];
    constexpr ir::id a = self.operands[0], b = self.operands[1], c = self.operands[2];
    constexpr scalar type = self.type;
    if constexpr (self.op == opcode::begin_if) {
      return values[a] != 0 ? run<Index + 1, End>() : flow::next;
    } else if constexpr (self.op == opcode::begin_for) {
      for (values[Index] = values[a];
           scalar_primitive<opcode::less, scalar::boolean, type>(values[Index], values[b], 0) != 0;
           values[Index] = wrap(type, values[Index] + values[c]))
        if (run<Index + 1, End>() == flow::broke) break;
      return flow::next;
    } else if constexpr (self.op == opcode::begin_loop) {
      while (run<Index + 1, End>() != flow::broke) {
      }
      return flow::next;
    } else if constexpr (self.op == opcode::loop_while) {
      return values[a] != 0 ? flow::next : flow::broke;
    } else {
      static_assert(self.op == opcode::break_ || self.op == opcode::continue_);
      return self.op == opcode::break_ ? flow::broke : flow::continued;
    }
  }

  template <ir::id Index, unsigned K>
  [[nodiscard]] WEFT_INLINE bits operand() const {
    if constexpr (K < arity_of(Table::at[Index].op)) return values[Table::at[Index].operands[K]];
    else return 0;
  }

  template <ir::id Index>
  WEFT_INLINE bits step() {
    constexpr ir::instruction self = Table::at[Index];
    constexpr opcode op = self.op;
    constexpr bits which = self.immediate;
    [[maybe_unused]] const bits a = operand<Index, 0>(), b = operand<Index, 1>(), c = operand<Index, 2>();
    if constexpr (op == opcode::constant) return which;
    else if constexpr (kind_of(op) == category::primitive)
      return scalar_primitive<op, self.type, Table::at[self.operands[0]].type>(a, b, c);
    else if constexpr (kind_of(op) == category::routine) return scalar_routine<op, self.type>(a, b);
    else if constexpr (kind_of(op) == category::rare) return a != 0 ? scalar_routine<op, self.type>(b, c) : c;
    else if constexpr (op == opcode::parameter || op == opcode::global_index) return given[which];
    else if constexpr (op == opcode::given) return frame->scalars[which];
    else if constexpr (op == opcode::input || op == opcode::output) return reinterpret_cast<bits>(frame->arrays[which]);
    else if constexpr (op == opcode::table) return reinterpret_cast<bits>(frame->attachments[which].address);
    else if constexpr (op == opcode::local) return reinterpret_cast<bits>(local + local_offset<Index>);
    else if constexpr (op == opcode::flat) return a + b;
    else if constexpr (op == opcode::place) return a + b * ir::spacing::of(self).stride + ir::spacing::of(self).offset;
    else if constexpr (op == opcode::variable || op == opcode::read || op == opcode::join) return a;
    else if constexpr (op == opcode::assign) return values[self.operands[0]] = b;
    else if constexpr (op == opcode::clock) return monotonic_nanoseconds();
    else if constexpr (op == opcode::sleep) return sleep_for(std::min(from_bits<std::uint32_t>(a), longest_sleep)), 0;
    else if constexpr (op == opcode::fence) return std::atomic_thread_fence(std::memory_order_seq_cst), 0;
    else if constexpr (op == opcode::call || op == opcode::pure_call) return call<Index>();
    else return touch<Index>(reinterpret_cast<native<self.type>*>(a), b, c);  // NOLINT(performance-no-int-to-ptr)
  }

  template <ir::id Index>
  static constexpr std::size_t local_offset = ir::bytes_of(Table::view.first(Index), opcode::local);

  template <ir::id Index, class T>
  WEFT_INLINE bits touch(T* place, [[maybe_unused]] bits b, [[maybe_unused]] bits c) {
    constexpr ir::instruction self = Table::at[Index];
    T element = from_bits<T>(b);
    if constexpr (self.op == opcode::fetch) {
      if (operand<self.operands[0], 2>() != 0) [[likely]]
        std::memcpy(&element, place, sizeof(T));
    } else if constexpr (self.op == opcode::put) {
      std::memcpy(place, &element, sizeof(T));
    } else {
      static_assert(self.op == opcode::atomic);
      element = update_at<ir::atomic_form::of(self).what, true>(*place, element, from_bits<T>(c));
    }
    return to_bits(element);
  }

  template <ir::id List>
  WEFT_INLINE bits* list_arguments(bits* next) const {
    constexpr ir::instruction list = Table::at[List];
    if constexpr (list.op == opcode::join)
      return list_arguments<list.operands[1]>(list_arguments<list.operands[0]>(next));
    else return *next = values[List], next + 1;
  }

  template <ir::id Index>
  WEFT_INLINE bits call() const {  // NOLINT(modernize-use-nodiscard)
    constexpr ir::instruction self = Table::at[Index];
    const ir::external_function& function = *frame->attachments[self.immediate].function;
    bits arguments[ir::most_call_arguments];
    list_arguments<self.operands[0]>(arguments);
    return wrap(self.type, function.call(function, arguments));
  }
};

template <opcode Op, scalar Type>
WEFT_OUTLINE bits scalar_routine(bits x, bits y) {
  using code = ir::frozen<routine_maker<Op, Type, false>>;
  scalar_thread<code> thread{nullptr, nullptr, {x, y}, {}};
  thread.template run<0, code::size>();
  return thread.values[code::size - 1];
}

/// Runs the frame's `count` threads from its `first`, one after another. The caller has set the floating-point mode.
template <class Table>
ir::thread_fault run_scalar(const ir::launch_frame& frame) {
  alignas(ir::array_alignment) char local[ir::bytes_of(Table::view, opcode::local) + 1];
  for (bits index = frame.first; index < frame.first + frame.count; ++index) {
    scalar_thread<Table> thread;
    thread.frame = &frame, thread.local = local, thread.given[0] = index;
    thread.template run<0, Table::size>();
  }
  return {};
}
}  // namespace weft::detail::cpu::inline WEFT_BUILD
