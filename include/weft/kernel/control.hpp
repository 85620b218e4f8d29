// A thread's variables, branches and loops.
#pragma once

#include <weft/expr/callable.hpp>
#include <weft/ir/rules/comparison.hpp>
#include <weft/ir/rules/division.hpp>
#include <weft/kernel/compound.hpp>
#include <weft/kernel/object.hpp>

#include <concepts>

namespace weft::detail::simt {
template <bool IsLambda>
constexpr void require_body() {
  static_assert(IsLambda,
                "The body of if_, else_ and while_ is a lambda of no parameters, and that of for_ takes the counter; "
                "write [&] { ... } or [&](auto i) { ... }.");
}

template <bool IsLambda>
constexpr void require_repeated_condition() {
  static_assert(IsLambda,
                "The condition of while_ is tested again each time round, so it is a lambda; write t.while_([&] { "
                "return condition; }, body).");
}

template <bool AreIntegers>
constexpr void require_integer_range() {
  static_assert(AreIntegers, "A loop counts in integers; count the steps, and compute a float from the counter.");
}

template <bool IsStorable>
constexpr void require_variable_type() {
  static_assert(IsStorable, "A variable holds a number or a record; give t.var one as its first value.");
}

template <bool IsValue>
constexpr void require_condition() {
  static_assert(IsValue, "The condition of if_ is a value, and not a lambda or an array; write t.if_(i < n, body).");
}

template <class Body, class... Counter>
constexpr void run_body([[maybe_unused]] recording& state, Body& body, [[maybe_unused]] const Counter&... counter) {
  constexpr expr::call_mistake found = expr::check_call<Body, const Counter&...>();
  if constexpr (found == expr::call_mistake::none) body(counter...);
  else expr::refuse(&state, require_body<(found == expr::call_mistake::reported)>);
}

/// What `if_` gives.
class branch {
 public:
  constexpr branch(recording& state, ir::value condition, auto& body) : state_(state), condition_(condition) {
    ir::unary(opcode::begin_if, condition);
    const std::size_t start = state.into.size();
    run_body(state, body);
    std::size_t last = state.into.size() - 1;
    while (kind_of(state.into.code()[last].op) != category::statement) --last;
    if (last < start) state.note(mistake::empty_body);
    state.into.leaf(opcode::end, scalar::boolean);
  }

  /// Runs `body` on the threads where the condition did not hold.
  template <class Body>
  constexpr void else_(Body body) && {
    branch(state_, !condition_, body);
  }

 private:
  recording& state_;
  ir::value condition_;
};

/// How many times a counter that moves by `step` is before `limit`, as an unsigned number of the size of `type`. The
/// bounds are compared by value. A step of 0 is a fault.
constexpr ir::value trip_count(scalar type, ir::value first, ir::value limit, ir::value step) {
  const ir::value falls = step < 0, moves = step != 0;
  const ir::value above = ir::compare(opcode::less, limit, first), below = ir::compare(opcode::less, first, limit);
  const ir::value runs = ir::select(falls, above, below) & moves;
  first = ir::cast(type, first), limit = ir::cast(type, limit);
  const ir::value low = ir::select(falls, limit, first), high = ir::select(falls, first, limit);
  const ir::value forwards = ir::convert(unsigned_type(first.type), step);
  const ir::value stride = ir::select(moves, ir::select(falls, -forwards, forwards), 1);
  const ir::value distance = ir::encoding(high - low) - 1;
  const ir::value steps = ir::integer_quotient(distance, stride) + 1;
  const ir::value count = ir::select(runs, steps, 0);
  return step.owner->emit(opcode::check, count.type, count, moves, step, ir::cause{ir::cause::zero_step}.immediate());
}

/// Whether a bound may be negative, though the counter is a `Counter` and cannot be.
template <class Counter>
constexpr bool may_underflow(ir::value bound) {
  return std::unsigned_integral<Counter> && is_signed(bound.type) &&
         !(ir::is_constant(bound) && definition(bound).immediate <= highest(bound.type));
}

class control {
 public:
  constexpr explicit control(recording& state) : state_(&state) {}

  /// A variable of the type of `initial`, or of `T`. A copy of it is another variable.
  template <class T = void, class Initial>
  [[nodiscard]] constexpr auto var(const Initial& initial) const {
    using type = std::conditional_t<std::is_void_v<T>, plain_of<Initial>, T>;
    if constexpr ((storable<type> || array_field<type>) && gives<Initial, type>) {
      return assembled<variables, type>(*state_, flattened<type>(*state_, initial));
    } else {
      expr::refuse(state_, require_variable_type<never<Initial>>);
      return var(std::conditional_t<storable<type>, type, int>{});
    }
  }

  /// Runs `body` on the threads where `condition` holds. `.else_(other)` may follow.
  template <class Condition, class Body>
  constexpr branch if_(const Condition& condition, Body body) const {  // NOLINT(modernize-use-nodiscard)
    if constexpr (expr::operand<Condition>) return {*state_, ir::truth(state_->lower(condition)), body};
    else return expr::refuse(state_, require_condition<never<Condition>>), if_(true, body);
  }

  /// Repeats `body` for as long as what `condition` returns holds.
  template <class Condition, class Body>
  constexpr void while_([[maybe_unused]] Condition condition, [[maybe_unused]] Body body) const {
    if constexpr (requires { requires expr::operand<decltype(condition())>; }) {
      state_->loop(state_->into.leaf(opcode::begin_loop, scalar::boolean), [&] {
        ir::unary(opcode::loop_while, ir::truth(state_->lower(condition())));
        run_body(*state_, body);
      });
    } else {
      expr::refuse(state_, require_repeated_condition<never<Condition>>);
    }
  }

  /// Calls `body` with each integer from `first` to below `limit`, in the type of their sum. Both are read once.
  template <expr::operand First, expr::operand Limit, class Body>
  constexpr void for_(const First& first, const Limit& limit, Body body) const {
    using type = expr::arithmetic_type<First, Limit>;
    if constexpr (std::integral<type>) {
      if constexpr (std::unsigned_integral<type>)
        if (may_underflow<type>(state_->lower(first)) || may_underflow<type>(state_->lower(limit)))
          return for_(first, limit, 1, body);
      const ir::value start = as<type>(first), end = as<type>(limit);
      const ir::value counter =
          state_->into.emit(opcode::begin_for, start.type, start, end, ir::constant_like(start, 1));
      state_->loop(counter, [&] { run_body(*state_, body, expr::value<type>(*state_, counter)); });
    } else {
      expr::refuse(state_, require_integer_range<never<Body>>);
    }
  }

  /// The same in steps of `step`, and down to above `limit` if that is negative. The counter never overflows. A step of
  /// 0 makes the launch throw.
  template <expr::operand First, expr::operand Limit, expr::operand Step, class Body>
  constexpr void for_(const First& first, const Limit& limit, const Step& step, Body body) const {
    using narrow = expr::arithmetic_type<First, Limit>;
    using type = std::conditional_t<(sizeof(expr::promoted<Step>) > sizeof(narrow)), std::int64_t, narrow>;
    if constexpr (std::integral<expr::arithmetic_type<First, Limit, Step>>) {
      const ir::value from = as<expr::promoted<First>>(first), to = as<expr::promoted<Limit>>(limit);
      const ir::value start = ir::cast(scalar_of<type>, from), stride = as<expr::promoted<Step>>(step);
      const bool is_long = may_underflow<type>(from) || may_underflow<type>(to);
      const ir::value count = trip_count(is_long ? scalar::i64 : start.type, from, to, stride);
      const ir::value zero = ir::constant_like(count, 0);
      const ir::value trip = state_->into.emit(opcode::begin_for, count.type, zero, count, ir::constant_like(count, 1));
      state_->loop(trip, [&] {
        const ir::value gone = trip * ir::convert(trip.type, stride);
        run_body(*state_, body, expr::value<type>(*state_, start + ir::convert(start.type, gone)));
      });
    } else {
      expr::refuse(state_, require_integer_range<never<Body>>);
    }
  }

  /// These three act on the innermost `for_` or `while_`, or on the kernel, and not on the lambda that they are in.
  constexpr void break_() const { state_->leave_iteration(opcode::break_); }
  constexpr void continue_() const { state_->leave_iteration(opcode::continue_); }
  constexpr void return_() const { state_->into.leaf(opcode::return_, scalar::boolean); }

  /// Waits for every thread of the group, which then see what each other stored. All of them must come here.
  constexpr void barrier() const { state_->into.leaf(opcode::barrier, scalar::boolean, ir::orders_global); }

 protected:
  template <class T>
  [[nodiscard]] constexpr ir::value as(const auto& operand) const {
    return ir::cast(scalar_of<T>, state_->lower(operand));
  }

  recording* state_;
};
}  // namespace weft::detail::simt
