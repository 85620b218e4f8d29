// Seeded random kernels, built during compilation or at run time. None has a race, and all of them end.
#pragma once

#include <weft/ir/rules/extrema.hpp>
#include <weft/weft.hpp>

#include <vector>

#include "values.hpp"

namespace tests {
namespace expr = weft::detail::expr;
namespace ir = weft::detail::ir;
namespace simt = weft::detail::simt;
using weft::detail::opcode;

/// Three inputs, four arrays of which each thread has an element, bins for atomics, a small number, the first thread
/// that may select a failed check, and a matrix. Each input has eight elements more than there are threads.
using random_signature = simt::signature<weft::in<int>, weft::in<float>, weft::in<std::int16_t>, weft::inout<int>,
                                         weft::inout<float>, weft::inout<std::int64_t>, weft::inout<std::uint8_t>,
                                         weft::inout<int>, weft::arg<int>, weft::arg<int>, weft::in<int, 2>>;

enum class layout : std::uint8_t { line, plane, groups };
inline constexpr int largest_random_group = 96, random_bins = 8;

/// No call rolls the dice in two of its arguments, so a seed means the same under every compiler.
class kernel_generator {
 public:
  constexpr kernel_generator(bits seed, layout threads) : dice_(seed), layout_(threads) {}

  constexpr ir::table make(unsigned statements) {
    start();
    left_ = statements;
    while (left_ > 0) statement({});
    for (const variable& each : variables_)
      if (!one_in(4)) record(state_.read(each.number));
    record(fetch(own_array_, into_.constant(1)));
    return {into_.code().begin(), into_.code().end()};
  }

 private:
  using value = ir::value;
  static constexpr unsigned inputs = 3, outputs = 4, bins = 7, small_number = 8, first_unguarded = 9, matrix = 10,
                            own_length = 4;

  /// Where a statement stands.
  struct context {
    unsigned depth = 0;
    bool together = true;  ///< every thread of the group comes here
    bool in_loop = false;
    bool may_leave = false;  ///< whether the threads that are here may leave the innermost loop
  };
  struct variable {
    ir::id number;
    scalar type;
    bool uniform;
  };
  struct array {
    value start, size;
    ir::cause why;
    scalar type;
  };

  constexpr bool one_in(std::size_t count) { return dice_.below(count) == 0; }
  constexpr value small(int limit) { return into_.constant(static_cast<int>(dice_.below(to_bits(limit)))); }
  constexpr value id(opcode op, bits dimension) { return into_.leaf(op, scalar::i32, dimension); }
  constexpr value given(unsigned slot) { return into_.leaf(opcode::given, scalar::i32, slot); }
  constexpr value integer(value number) { return ir::cast(scalar::i32, number); }
  constexpr value below(value number, value limit) { return ir::remainder(scalar::u32, integer(number), limit); }
  constexpr scalar any_type() { return all_scalars[one_in(2) ? 5 : dice_.below(11)]; }
  constexpr scalar promoted_type() { return all_scalars[one_in(2) ? 5 : 5 + dice_.below(6)]; }

  constexpr array parameter(unsigned position) {
    const scalar type = random_signature::parameters[position].type->number;
    return {into_.leaf(position < inputs ? opcode::input : opcode::output, type, position),
            into_.leaf(opcode::given, scalar::i64, position),
            {ir::cause::element, position},
            type};
  }

  constexpr array declared(opcode op, ir::cause::kind what, std::uint32_t length) {
    const scalar type = all_scalars[one_in(2) ? 5 : 1 + dice_.below(10)];
    return {into_.leaf(op, type, length), into_.constant(static_cast<int>(length)), {what, length}, type};
  }

  constexpr simt::checked_index checked(value index, value size, ir::cause why) {
    if (size_of(index.type) < 8) return simt::check_index(state_, expr::value<int>(state_, integer(index)), size, why);
    return simt::check_index(state_, expr::value<std::int64_t>(state_, ir::cast(scalar::i64, index)), size, why);
  }

  constexpr value place(const array& in, value index) {
    const auto [position, inside] = checked(index, in.size, in.why);
    return ir::place_in(in.start, position, inside, in.type, {size_of(in.type)});
  }
  constexpr value fetch(const array& from, value index) { return ir::fetch(place(from, index)); }
  constexpr void put(const array& to, value index, value element) {
    ir::put(place(to, index), ir::cast(to.type, element));
  }

  constexpr void start() {
    own_ = id(opcode::global_index, 0);
    uniform_ = {given(small_number), id(opcode::grid_size, 0)};
    varying_ = {own_};
    if (layout_ != layout::line) {
      varying_.push_back(id(opcode::global_index, 1));
      own_ = varying_.back() * uniform_[1] + own_;
    }
    own_array_ = declared(opcode::local, ir::cause::local, own_length);
    ir::loop(into_.constant(0), own_array_.size, 1, [&](value k) { put(own_array_, k, k); });
    if (layout_ == layout::groups) {
      uniform_.push_back(id(opcode::group_index, 0));
      varying_.push_back(id(opcode::thread_index, 0));
      rank_ = ir::rank_in_group(into_);
      threads_ = simt::threads_in_group(state_);
      tile_ = declared(opcode::shared, ir::cause::shared, largest_random_group);
      put(tile_, rank_, own_);
    }
    declare(true);
    declare(false);
    declare(false);
  }

  constexpr void declare(bool uniform) {
    const scalar type = any_type();
    variables_.push_back({state_.declare(ir::cast(type, operand(uniform))), type, uniform});
  }

  /// A value is `uniform` if it must be the same for the whole group.
  constexpr value operand(bool uniform) {
    const std::size_t choice = dice_.below(8);
    if (choice == 0) return small(9) - 2;
    if (choice < 4 && !variables_.empty())
      if (const variable each = variables_[dice_.below(variables_.size())]; each.uniform || !uniform)
        return state_.read(each.number);
    const std::vector<value>& from = uniform || choice == 4 ? uniform_ : varying_;
    return one_in(3) ? from.back() : from[dice_.below(from.size())];
  }

  constexpr value guarded(bool uniform, value valid, value checked) {
    const value is_exposed = own_ >= given(first_unguarded) + small(2) * 9;
    const value selected = uniform ? valid : ir::or_else(valid, is_exposed);
    return ir::if_else(checked.type, selected, checked, small(5));
  }

  constexpr value lookup(bool uniform, const array& from, value index) {
    const value inside = ir::convert(scalar::u64, index) < ir::convert(scalar::u64, from.size);
    return guarded(uniform, inside, fetch(from, index));
  }

  /// An index of the kind that a back end reasons about: sums, products and extremes of ids, counters and arguments.
  constexpr value affine(scalar type, unsigned depth) {
    if (depth == 0 || one_in(4)) {
      const value leaves[] = {counter_, counter_, given(small_number), small(9) - 4, small(60), varying_[0]};
      return ir::cast(type, leaves[dice_.below(std::size(leaves))]);
    }
    constexpr opcode operations[] = {opcode::add,      opcode::add,    opcode::add,    opcode::subtract,
                                     opcode::multiply, opcode::lesser, opcode::greater};
    const value a = affine(type, depth - 1);
    const value b = ir::cast(type, affine(one_in(6) ? all_scalars[5 + dice_.below(4)] : type, depth - 1));
    return ir::binary(operations[dice_.below(std::size(operations))], a, b);
  }

  constexpr value clamped(value index, value size) {
    const value last = ir::cast(index.type, one_in(2) ? ir::lesser(integer(size), small(100) + 1) : size) - 1;
    return one_in(2) ? ir::lesser(ir::greater(index, 0), last) : ir::greater(ir::lesser(index, last), 0);
  }

  constexpr value neighbour() {
    const array from = parameter(static_cast<unsigned>(dice_.below(inputs)));
    const scalar type = all_scalars[one_in(2) ? 5 : 5 + dice_.below(4)];
    const value offset = affine(type, static_cast<unsigned>(dice_.below(3)));
    const value start = one_in(6) ? affine(type, 1) : ir::cast(type, one_in(2) ? own_ : varying_[0]);
    const value index = one_in(2) ? start + offset : start - offset;
    const value position = ir::cast(size_of(index.type) == 8 ? scalar::i64 : scalar::i32, index);
    switch (dice_.below(5)) {
      case 0: return fetch(from, clamped(index, from.size));
      case 1: return fetch(from, own_ + ir::greater(ir::lesser(counter_, 8), 0));
      case 2: return matrix_element(clamped(affine(scalar::i32, 1), given(matrix)), index);
      case 3: return lookup(false, from, position);
      default: {  // two uses of one check, of which the later may be the first to select it
        const value first = lookup(false, from, position);
        return first.type == scalar::i16 ? first : first + lookup(false, from, position);
      }
    }
  }

  constexpr value matrix_element(value row, value column) {
    const auto y = checked(row, given(matrix), {ir::cause::row, matrix});
    const auto x = checked(clamped(column, given(matrix + 1)), given(matrix + 1), {ir::cause::column, matrix});
    const value stride = into_.leaf(opcode::given, scalar::i64, matrix + 2);
    const value index = into_.emit(opcode::flat, scalar::i64, ir::convert(scalar::i64, y.index) * stride, x.index);
    const value start = into_.leaf(opcode::input, scalar::i32, matrix);
    return ir::fetch(ir::place_in(start, index, y.inside & x.inside, scalar::i32, {sizeof(int)}));
  }

  constexpr value expression(bool uniform) {
    if (!uniform && one_in(is_stencil_ ? 1 : 5)) return neighbour();
    const value a = operand(uniform), b = operand(uniform);
    const scalar type = promoted_type();
    switch (dice_.below(uniform ? 9 : 14)) {
      case 0: return ir::of_two<opcode::add>(type, a, b);
      case 1: return ir::of_two<opcode::subtract>(type, a, b);
      case 2: return ir::of_two<opcode::multiply>(type, a, b);
      case 3: return ir::of_two<opcode::bit_xor>(scalar::i32, a, b);
      case 4: return guarded(uniform, ir::cast(type, b) != 0, ir::quotient(type, a, b));
      case 5: return ir::if_else(type, condition(uniform), a, b);
      case 6: return ir::cast(any_type(), a);
      case 7:
      case 8: {
        const array from = parameter(static_cast<unsigned>(dice_.below(inputs)));
        const scalar index_type = one_in(4) ? scalar::i64 : scalar::i32;
        return lookup(uniform, from, ir::cast(index_type, a) * (one_in(4) ? 1 << 24 : 1));
      }
      case 9: {
        const array from = parameter(static_cast<unsigned>(dice_.below(inputs)));
        const value start = one_in(3) ? own_ * 2 : own_;
        return lookup(false, from, start + integer(operand(true)));
      }
      case 10: return fetch(parameter(static_cast<unsigned>(dice_.below(inputs + outputs))), own_);
      case 11: return lookup(false, own_array_, integer(a) & 7);
      case 12: return fetch(own_array_, integer(operand(true)) & 3);
      default: return ir::extreme(opcode::lesser, type, a, b);
    }
  }

  constexpr value condition(bool uniform) {
    const value a = operand(uniform || one_in(5));
    switch (dice_.below(5)) {
      case 0: return ir::compare(opcode::less, a, operand(uniform));
      case 1: return ir::compare(opcode::less, a, small(40));
      case 2: return (integer(a) & 3) == small(4);
      case 3: return (integer(a) & 5) != 0;
      default: {
        const value first = condition(uniform);
        return one_in(2) ? ir::and_then(first, condition(uniform)) : ir::or_else(first, (integer(a) & 6) == 2);
      }
    }
  }

  /// Mixes a number into one of the thread's own elements.
  constexpr void record(value number) {
    if (is_float(number.type) && one_in(3)) return put(parameter(inputs + 1), own_, number);
    if (is_float(number.type)) number = ir::select(number == number, ir::encoding(number), 0);
    const array to = parameter(one_in(2) ? inputs : inputs + 2 + one_in(3));
    const scalar type = to.type == scalar::u8 ? scalar::i32 : to.type;
    const value before = ir::cast(type, fetch(to, own_)) * 3;
    put(to, own_, before + ir::cast(type, number));
  }

  constexpr void block(context inside, auto last) {
    const std::size_t uniform = uniform_.size(), varying = varying_.size(), variables = variables_.size();
    ++inside.depth;
    for (std::size_t count = 1 + dice_.below(4); count > 0 && left_ > 0; --count) statement(inside);
    last();
    uniform_.resize(uniform), varying_.resize(varying), variables_.resize(variables);
  }

  /// Threads that will meet again cannot part for good.
  constexpr void jump(context here) {
    if (here.may_leave && !one_in(6)) state_.leave_iteration(one_in(2) ? opcode::break_ : opcode::continue_);
    else if ((here.together || layout_ != layout::groups) && one_in(here.in_loop ? 1 : 3))
      into_.leaf(opcode::return_, scalar::boolean);
  }

  constexpr void branch(context here) {
    const bool uniform = one_in(3);
    const value taken = condition(uniform);
    if (!uniform && here.together && layout_ == layout::groups) here.may_leave = false;
    here.together &= uniform;
    ir::when(taken, [&] { block(here, [&] { one_in(2) ? jump(here) : void(); }); });
    if (one_in(3)) ir::when(!taken, [&] { block(here, [] {}); });
  }

  constexpr void loop(context here) {
    const bool uniform = one_in(2);
    if (!here.in_loop) rounds_ = state_.declare(own_);
    here = {here.depth, here.together && uniform && layout_ == layout::groups, true, true};
    const bool starts_uniform = uniform || one_in(2);
    const value first = integer(operand(starts_uniform)) & 3, limit = integer(operand(uniform)) & 7;
    std::vector<value>& counters = here.together ? uniform_ : varying_;
    const auto body = [&](value counter) {
      counters.push_back(counter);
      const value outer = std::exchange(counter_, counter);
      block(here, [&] { one_in(3) ? count_round() : void(); });
      counter_ = outer;
      counters.pop_back();
    };
    if (one_in(2)) {
      const value start = one_in(3) && !uniform ? own_ : one_in(3) ? small(4) - 2 : first;
      const value end = start + (one_in(3) ? small(5) : limit);
      const value counter = into_.emit(opcode::begin_for, scalar::i32, start, end, into_.constant(1));
      return state_.loop(counter, [&] { body(counter); });
    }
    const ir::id fuel = state_.declare(first);
    state_.loop(into_.leaf(opcode::begin_loop, scalar::boolean), [&] {
      const value count = state_.read(fuel);
      ir::unary(opcode::loop_while, one_in(2) ? count < limit : ir::and_then(count < 6, condition(uniform)));
      state_.assign(fuel, count + 1);
      body(count);
    });
  }

  /// Nothing after the loops reads this variable, so a back end may be tempted not to keep it.
  constexpr void count_round() {
    record(state_.read(rounds_));
    state_.assign(rounds_, state_.read(rounds_) + 1);
  }

  constexpr void cooperate() {
    const value own = expression(false);
    const auto barrier = [&] { into_.leaf(opcode::barrier, scalar::boolean, ir::orders_global); };
    if (one_in(4)) {
      const value present = ir::lesser(threads_ - (rank_ & -32), 32), word = ir::cast(promoted_type(), own);
      varying_.push_back(one_in(2)
                             ? into_.emit(opcode::ballot, scalar::u32, condition(false))
                             : into_.emit(opcode::shuffle, word.type, word, integer(below(operand(false), present))));
      return;
    }
    ir::when(one_in(2) ? condition(false) : into_.constant(true), [&] { put(tile_, rank_, own); });
    barrier();
    const bool uniform = one_in(3);
    const value other = !uniform && one_in(2) ? ir::lesser(rank_ + 1, threads_ - 1) : below(operand(uniform), threads_);
    (uniform ? uniform_ : varying_).push_back(fetch(tile_, other));
    barrier();
  }

  constexpr void statement(context here) {
    --left_;
    const std::size_t choice = dice_.below(here.depth < 4 ? 16 : 10);
    if (here.may_leave && one_in(6)) return ir::when(condition(here.together), [&] { jump(here); });
    if (choice >= 13) return branch(here);
    if (choice >= 10) return loop(here);
    if (choice < 3 && here.together && layout_ == layout::groups) return cooperate();
    if (choice < 2) return varying_.push_back(expression(false));
    if (choice == 2) return declare(here.together && one_in(2));
    if (choice < 6) {
      const variable target = variables_[dice_.below(variables_.size())];
      if (target.uniform && !here.together && layout_ == layout::groups) return;
      const value before = state_.read(target.number), next = expression(target.uniform);
      const scalar type = promoted_type();
      return state_.assign(target.number, ir::cast(target.type, ir::of_two<opcode::add>(type, before, next)));
    }
    const value next = expression(false);
    if (choice == 6) return put(own_array_, integer(operand(one_in(2))) & 3, next);
    if (choice > 7) return record(next);
    if (one_in(2)) return put(parameter(inputs + 3), own_, next);
    const value bin = place(parameter(bins), integer(operand(false)) & (random_bins - 1));
    ir::atomic({ir::update::add}, bin, integer(next));
  }

  dice dice_;
  layout layout_;
  bool is_stencil_ = one_in(3);
  simt::recording state_;
  ir::recorder& into_ = state_.into;
  unsigned left_ = 0;
  ir::id rounds_ = 0;
  std::vector<value> uniform_, varying_;
  std::vector<variable> variables_;
  value own_, rank_, threads_;
  value counter_ = into_.constant(1);  ///< of the innermost loop
  array own_array_{}, tile_{};
};

constexpr ir::table random_kernel(bits seed, layout threads, unsigned statements) {
  return kernel_generator(seed, threads).make(statements);
}
}  // namespace tests
