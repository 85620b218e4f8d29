// Builds the atomics that a dialect lacks from those that it has.
#pragma once

#include <weft/ir/memory.hpp>
#include <weft/ir/rules/extrema.hpp>
#include <weft/ir/statements.hpp>
#include <weft/patterns/machine.hpp>

namespace weft::detail::patterns {
/// The same memory, as another type of the same size.
inline ir::value retyped(ir::value place, scalar type) {
  ir::instruction same = definition(place);
  same.type = type;
  return place.owner->emit(same);
}

/// Updates a float by compare-exchange, and leaves the old value in `old`.
inline void update_by_exchange(ir::atomic_form form, ir::value place, ir::value operand, const ir::variable& old) {
  ir::recorder& into = *place.owner;
  const ir::value word = retyped(place, unsigned_type(place.type));
  old.set(ir::reinterpret(place.type, ir::atomic({ir::update::load, form.scope}, word, ir::constant_like(word, 0))));
  into.leaf(opcode::begin_loop, scalar::boolean);
  const ir::value expected = old.get();
  const ir::value next =
      form.what == ir::update::add
          ? expected + operand
          : ir::extreme(form.what == ir::update::min ? opcode::lesser : opcode::greater, place.type, expected, operand);
  const ir::value stored = ir::encoding(next);
  const ir::value found = ir::atomic({ir::update::compare_exchange, form.scope}, word, stored, ir::encoding(expected));
  old.set(ir::reinterpret(place.type, found));
  ir::unary(opcode::loop_while, found != ir::encoding(expected));
  into.leaf(opcode::end, scalar::boolean);
}

/// Gives the old value, unless it is a store.
inline ir::value atomic_on(const machine& target, ir::atomic_form form, ir::value place, ir::value operand,
                           ir::value expected) {
  if (!is_float(place.type) || form.what > ir::update::max) {
    // CUDA has only the extremes of a signed 64-bit integer.
    const bool is_extreme = form.what == ir::update::min || form.what == ir::update::max;
    // Its load and store are volatile accesses, which as integers would not be ordered with plain ones to a float.
    const bool is_access = target.has_float_atomics && is_float(place.type) && form.what >= ir::update::load;
    const bool keeps_type = place.type == scalar::i32 || is_extreme || is_access;
    const scalar type = keeps_type ? place.type : unsigned_type(place.type);
    operand = ir::reinterpret(type, operand);
    expected = ir::reinterpret(type, expected);
    return ir::reinterpret(place.type, ir::atomic(form, retyped(place, type), operand, expected));
  }
  const bool is_native = form.what == ir::update::add && target.has_float_atomics;
  if (is_native && place.type == scalar::f64) return ir::atomic(form, place, operand);

  const ir::variable old(ir::constant_like(operand, 0));
  if (!is_native) {
    update_by_exchange(form, place, operand, old);
    return old.get();
  }
  // CUDA's own addition flushes subnormals, which can neither count beside an operand this large nor come from it.
  const ir::value is_tiny = ir::absolute(operand) < 0x1p-100;
  ir::when(is_tiny, [&] { update_by_exchange(form, place, operand, old); });
  ir::when(!is_tiny, [&] { old.set(ir::atomic(form, place, operand)); });
  return old.get();
}
}  // namespace weft::detail::patterns
