// Atomics, on an element of an argument or of shared memory that is written out in place. Each takes a memory order
// and a scope last, relaxed and the device by default, and gives the old value.
#pragma once

#include <weft/core/memory_model.hpp>
#include <weft/kernel/unnamed_result.hpp>

namespace weft::detail::simt {
template <bool IsInPlace>
constexpr void require_atomic_target() {
  static_assert(IsInPlace,
                "An atomic acts on an element that is written out in place; write weft::atomic_add(a[i], value).");
}

template <bool IsSupported>
constexpr void require_atomic_type() {
  static_assert(
      IsSupported,
      "Atomics take integers of 32 or 64 bits, and all but the bit operations take float and double; give the "
      "array one of those types.");
}

template <class Target, bool IsWritable>
concept element_in_place = std::same_as<Target, weft_object<elements<IsWritable>, plain_of<Target>>>;

template <ir::update What, class Target>
constexpr auto atomic(Target&& target, [[maybe_unused]] const auto& operand, [[maybe_unused]] const auto& expected,
                      [[maybe_unused]] memory_order order, [[maybe_unused]] memory_scope scope) {
  using type = std::conditional_t<element<plain_of<Target>>, plain_of<Target>, int>;
  recording& state = recording::of(owner_of(target));
  constexpr bool on_bits = What >= ir::update::bit_and && What <= ir::update::bit_xor;
  ir::value old = state.into.constant(type{});
  if constexpr (element_in_place<Target, false>) {
    expr::refuse(&state, require_writable<never<Target>>);
  } else if constexpr (!element_in_place<Target, true>) {
    expr::refuse(&state, require_atomic_target<never<Target>>);
  } else if constexpr (!std::is_arithmetic_v<plain_of<Target>> || sizeof(type) < 4 ||
                       (on_bits && std::floating_point<type>)) {
    expr::refuse(&state, require_atomic_type<never<Target>>);
  } else {
    const opcode array = definition(state.into.operand(target.weft_place, 0)).op;
    if (array == opcode::local) state.note(mistake::atomic_on_own_array);
    const auto fence_unless = [&](memory_order other, ir::update exempt) {
      if (order == memory_order::seq_cst || (order != memory_order::relaxed && order != other && What != exempt))
        state.into.leaf(opcode::fence, scalar::boolean, to_bits(scope));
    };
    const ir::value next = ir::cast(scalar_of<type>, state.lower(operand));
    const ir::value wanted = ir::cast(scalar_of<type>, state.lower(expected));
    fence_unless(memory_order::acquire, ir::update::load);
    old = ir::atomic({What, array == opcode::output ? scope : memory_scope::group}, target.weft_place, next, wanted);
    fence_unless(memory_order::release, ir::update::store);
  }
  return fetched<type>(state, old);
}
}  // namespace weft::detail::simt

namespace weft {
#define WEFT_ATOMIC(name, what)                                                                                    \
  template <detail::simt::object Target, detail::expr::operand Operand>                                            \
  constexpr auto name(Target&& target, const Operand& operand, memory_order order = memory_order::relaxed,         \
                      memory_scope scope = memory_scope::device) {                                                 \
    return detail::simt::atomic<detail::ir::update::what>(std::forward<Target>(target), operand, 0, order, scope); \
  }

/// Integers wrap. On floats, the extremes are those of `weft::min` and `weft::max`.
WEFT_ATOMIC(atomic_add, add)
WEFT_ATOMIC(atomic_min, min)
WEFT_ATOMIC(atomic_max, max)
WEFT_ATOMIC(atomic_and, bit_and)
WEFT_ATOMIC(atomic_or, bit_or)
WEFT_ATOMIC(atomic_xor, bit_xor)
WEFT_ATOMIC(atomic_exchange, exchange)

#undef WEFT_ATOMIC

/// Stores `desired` if the element has the bits of `expected`. It has succeeded if the old value has them.
template <detail::simt::object Target, detail::expr::operand Expected, detail::expr::operand Desired>
constexpr auto atomic_compare_exchange(Target&& target, const Expected& expected, const Desired& desired,
                                       memory_order order = memory_order::relaxed,
                                       memory_scope scope = memory_scope::device) {
  return detail::simt::atomic<detail::ir::update::compare_exchange>(std::forward<Target>(target), desired, expected,
                                                                    order, scope);
}

/// The element's value.
template <detail::simt::object Target>
[[nodiscard]] constexpr auto atomic_load(Target&& target, memory_order order = memory_order::relaxed,
                                         memory_scope scope = memory_scope::device) {
  return detail::simt::atomic<detail::ir::update::load>(std::forward<Target>(target), 0, 0, order, scope);
}

/// Stores `value`, and gives nothing.
template <detail::simt::object Target, detail::expr::operand Value>
constexpr void atomic_store(Target&& target, const Value& value, memory_order order = memory_order::relaxed,
                            memory_scope scope = memory_scope::device) {
  static_cast<void>(
      detail::simt::atomic<detail::ir::update::store>(std::forward<Target>(target), value, 0, order, scope));
}
}  // namespace weft
