// The statements of a GPU kernel, as calls on recorded values.
#pragma once

#include <weft/ir/primitives.hpp>

#include <concepts>

namespace weft::detail::ir {
class variable {
 public:
  constexpr explicit variable(value initial) : place_(initial.owner->emit(opcode::variable, initial.type, initial)) {}

  [[nodiscard]] constexpr value get() const { return unary(opcode::read, place_); }
  constexpr void set(value next) const { place_.owner->emit(opcode::assign, place_.type, place_, next); }

 private:
  value place_;
};

constexpr value load(value array, value index) { return array.owner->emit(opcode::load, array.type, array, index); }

constexpr void write(value array, value index, value element) {
  array.owner->emit(opcode::write, array.type, array, index, element);
}

/// Records `body` under `condition`.
constexpr void when(value condition, std::invocable auto body) {
  const bool always = is_constant(condition) && definition(condition).immediate != 0;
  if (!always) unary(opcode::begin_if, condition);
  body();
  if (!always) condition.owner->leaf(opcode::end, scalar::boolean);
}

/// Records `body` in a loop whose counter it takes.
constexpr void loop(value first, value limit, const term& step, const std::invocable<value> auto& body) {
  body(first.owner->emit(opcode::begin_for, first.type, first, limit, step.like(first)));
  first.owner->leaf(opcode::end, scalar::boolean);
}
}  // namespace weft::detail::ir
