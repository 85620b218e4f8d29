// Rewrites what one thread does as what a vector of threads does, which are neighbours along x.
//
// An integer or a condition that is the same for all of them becomes a scalar, and an index that rises by one from lane
// to lane becomes a `ramp` from a scalar. Every branch that is left is on a scalar: where threads part, a mask says
// which of them a statement is for. An array becomes its address, and a place's condition becomes a set of lanes.
#pragma once

#include <weft/cpu/access.hpp>
#include <weft/cpu/ramps.hpp>
#include <weft/cpu/steps.hpp>
#include <weft/ir/passes/array_use.hpp>
#include <weft/ir/passes/divergence.hpp>
#include <weft/ir/passes/guard.hpp>
#include <weft/ir/statements.hpp>

namespace weft::detail::cpu {
class vectorizer {
 public:
  constexpr explicit vectorizer(ir::table_view code)
      : code_(code.data()),
        threads_(code, ir::among::row),
        mapped_(code.size()),
        last_read_(code.size()),
        next_shared_(ir::bytes_of(code, opcode::shared)),
        fixed_shared_(next_shared_) {
    for (ir::id i = 0; i < code.size(); ++i) {
      if (code_[i].op == opcode::read) last_read_.at[code_[i].operands[0]] = i;
      if (kind_of(code_[i].op) == category::routine) last_routine_ = i;
    }
    copy_block(0, static_cast<ir::id>(code.size()), {.chosen = into.constant(true)});
  }

  ir::recorder into;

 private:
  using value = ir::value;

  /// Which lanes a statement is for.
  struct mask {
    value chosen = {};          ///< by the branches since the innermost loop that threads may leave apart
    value going = {};           ///< if there is such a loop, a variable: the lanes that are still in this iteration
    value staying = {};         ///< the same for the loop as a whole
    bool breaks_apart = false;  ///< whether that is the innermost of all loops
    ir::id loop = 0;            ///< the innermost
    ir::id around = 0;          ///< the loop around the one that `going` is for
  };

  /// A branch around fewer instructions than this costs more than it saves.
  static constexpr ir::id shortest_skip = 12;

  static constexpr value active(const mask& lanes) {
    return lanes.going.owner != nullptr ? unary(opcode::read, lanes.going) & lanes.chosen : lanes.chosen;
  }
  constexpr value any_live(value set) { return into.emit_uniform(opcode::any_live, scalar::boolean, set); }
  constexpr void statement(opcode op, value a = {}) { into.emit(op, scalar::boolean, a); }
  constexpr void assign(value variable, value next) { into.emit(opcode::assign, variable.type, variable, next); }
  constexpr void narrow(value variable, value kept) { assign(variable, unary(opcode::read, variable) & kept); }

  constexpr void copy_block(ir::id first, ir::id last, const mask& lanes) {
    for (ir::id i = first; i < last; ++i) {
      const opcode op = code_[i].op;
      if (op == opcode::begin_if) copy_branch(i, lanes);
      else if (opens_block(op)) copy_loop(i, lanes);
      else if (kind_of(op) == category::statement) mapped_.at[i] = copy_statement(i, lanes);
      else mapped_.at[i] = copy_value(i, lanes);
      if (opens_block(op)) i = threads_[i].end;
    }
  }

  [[nodiscard]] constexpr bool is_cheap(ir::id first, ir::id last) const {
    for (ir::id i = first; i < last; ++i) {
      const opcode op = code_[i].op;
      const bool is_quick = kind_of(op) <= category::primitive && op != opcode::divide && op != opcode::sqrt;
      if (i - first >= shortest_skip ||
          !(is_quick || op == opcode::read || op == opcode::assign || op == opcode::break_ || op == opcode::continue_))
        return false;
    }
    return true;
  }

  constexpr void copy_branch(ir::id i, mask lanes) {
    const ir::id condition = code_[i].operands[0], end = threads_[i].end;
    const bool parts = threads_[condition].varies;
    if (parts) lanes.chosen = lanes.chosen & mapped_.at[condition];
    const bool branches = !parts || !is_cheap(i + 1, end);
    if (branches) statement(opcode::begin_if, parts ? any_live(set_of(active(lanes))) : mapped_.at[condition]);
    copy_block(i + 1, end, lanes);
    if (branches) statement(opcode::end);
  }

  constexpr void copy_loop(ir::id i, mask lanes) {
    const ir::instruction& each = code_[i];
    lanes.breaks_apart = threads_[i].parts;
    if (lanes.breaks_apart) {
      const value entering = active(lanes);
      const value going = unary(opcode::variable, entering);
      lanes = {into.constant(true), going, threads_[i].continues ? unary(opcode::variable, entering) : going, true, i,
               lanes.loop};
    }
    lanes.loop = i;
    const bool counts = each.op == opcode::begin_for;
    const value first = mapped_.at[each.operands[0]];
    const value counter =
        counts ? into.emit_uniform(opcode::variable, each.type, is_uniform(first) ? first : constant_like(first, 0))
               : value{};
    statement(opcode::begin_loop);
    if (lanes.breaks_apart && threads_[i].continues) assign(lanes.going, unary(opcode::read, lanes.staying));
    if (counts) {
      const value count = into.emit_uniform(opcode::read, each.type, counter);
      assign(counter, count + mapped_.at[each.operands[2]]);
      mapped_.at[i] = is_uniform(first) ? count : sum_of(first, count);
      go_on_while(mapped_.at[i] < mapped_.at[each.operands[1]], lanes);
    }
    copy_block(i + 1, threads_[i].end, lanes);
    statement(opcode::end);
  }

  /// This is the one test of each iteration that any lane is left.
  constexpr void go_on_while(value condition, const mask& lanes) {
    if (is_uniform(condition)) statement(opcode::loop_while, condition);
    else narrow(lanes.going, condition);
    if (!is_uniform(condition) && lanes.staying.index != lanes.going.index) narrow(lanes.staying, condition);
    statement(opcode::loop_while, any_live(set_of(active(lanes))));
  }

  constexpr void leave(opcode op, const mask& lanes) {
    if (!lanes.breaks_apart) return statement(op);
    if (op == opcode::break_ && lanes.staying.index != lanes.going.index) narrow(lanes.staying, !active(lanes));
    narrow(lanes.going, !lanes.chosen);
  }

  /// Whether a lane that an assignment is not for can read the variable again. One that has left a loop for good
  /// cannot, if only that loop reads it. Such a lane goes on with rubbish, which a math function might be slow on.
  [[nodiscard]] constexpr bool must_keep_others(ir::id assignment, const mask& lanes) const {
    const ir::id variable = code_[assignment].operands[0], block = threads_[assignment].parted;
    if (block <= variable) return false;
    return code_[block].op == opcode::begin_if || threads_[block].continues || lanes.around > variable ||
           last_read_.at[variable] > threads_[block].end || last_routine_ > block;
  }

  /// What an assignment replaces. For `n += 1` it is the read that the sum has, so that the loop can see a count.
  constexpr value value_before(ir::id assignment) {
    const auto [variable, next, unused] = code_[assignment].operands;
    const ir::id read = code_[next].operands[0];
    bool is_current =
        is_increment(code_, code_[next], read) && code_[read].op == opcode::read && code_[read].operands[0] == variable;
    for (ir::id i = read; is_current && i < assignment; ++i) is_current = kind_of(code_[i].op) != category::statement;
    return is_current ? mapped_.at[read] : unary(opcode::read, mapped_.at[variable]);
  }

  constexpr value copy_statement(ir::id i, const mask& lanes) {
    const ir::instruction& each = code_[i];
    const value a = mapped_.at[each.operands[0]], b = mapped_.at[each.operands[1]];
    switch (each.op) {
      case opcode::assign: assign(a, must_keep_others(i, lanes) ? choose(active(lanes), b, value_before(i)) : b); break;
      case opcode::put: put(place_at(each.operands[0], lanes, false), b); break;
      case opcode::atomic: {
        const value place = place_at(each.operands[0], lanes, false);
        return into.emit(each.op, each.type, place, b, mapped_.at[each.operands[2]], each.immediate);
      }
      case opcode::loop_while: go_on_while(a, lanes); break;
      case opcode::break_:
      case opcode::continue_: leave(each.op, lanes); break;
      case opcode::return_:
        if (threads_[i].parted == 0) statement(opcode::return_);
        else statement(opcode::retire, set_of(active(lanes)));
        break;
      case opcode::require: require(a, b, each.immediate, lanes); break;
      case opcode::call: return call(each, lanes);
      case opcode::sleep: statement(each.op, as_scalar(a)); break;
      default: into.leaf(each.op, each.type, each.immediate);
    }
    return {};
  }

  constexpr void require(value holds, value index, bits cause, const mask& lanes) {
    const bool branches = is_uniform(holds);
    if (branches) into.emit(opcode::begin_if, scalar::boolean, !holds, {}, {}, rarely);
    const value tested = set_of(active(lanes));
    into.emit(opcode::require, scalar::boolean, branches ? tested : tested & ~set_of(holds),
              is_ramp(index) ? base_of(index) : index, {}, is_ramp(index) ? cause | from_ramp : cause);
    if (branches) statement(opcode::end);
  }

  /// The set of lanes is joined to the arguments.
  constexpr value call(const ir::instruction& each, const mask& lanes) {
    const value list = into.emit(opcode::join, scalar::u64, mapped_.at[each.operands[0]], set_of(active(lanes)));
    return into.emit(each.op, each.type, list, {}, {}, each.immediate);
  }

  constexpr value copy_value(ir::id i, const mask& lanes) {
    const ir::instruction& each = code_[i];
    const value a = mapped_.at[each.operands[0]], b = mapped_.at[each.operands[1]];
    // A float is always a vector, so that floats are computed in one way.
    const bool is_scalar = !threads_[i].varies && !is_float(each.type);
    switch (each.op) {
      case opcode::constant: return into.constant(each.type, each.immediate);
      case opcode::thread_index:
      case opcode::global_index: return each.immediate == 0 ? ramp(leaf(each.op, each)) : leaf(each.op, each);
      case opcode::given:
      case opcode::group_index:
      case opcode::group_size:
      case opcode::grid_size:
      case opcode::clock: return leaf(each.op, each);
      case opcode::input:
      case opcode::output:
      case opcode::table: return address(each.op, each.immediate);
      case opcode::shared: return address(opcode::sized_shared, 0) + (next_shared_ -= room_for(each));
      case opcode::sized_shared: {
        const value offset =
            convert(scalar::u64, into.emit_uniform(opcode::given, scalar::i32, {}, {}, each.immediate));
        return address(each.op, 0) + fixed_shared_ + offset;
      }
      case opcode::local: {
        const value offset = lane_count(scalar::u64) * std::exchange(next_local_, next_local_ + room_for(each));
        return address(each.op, 0) + offset;
      }
      case opcode::flat:
      case opcode::place: return {};
      case opcode::fetch: {
        const value place = place_at(each.operands[0], lanes, true);
        return is_scalar ? into.emit_uniform(each.op, each.type, place) : fetch(place);
      }
      case opcode::pure_call: return call(each, lanes);
      case opcode::variable:
      case opcode::read: return is_scalar ? into.emit_uniform(each.op, each.type, a) : unary(each.op, a);
      case opcode::add: return is_float(each.type) ? compute(each) : sum_of(a, b);
      case opcode::subtract: return is_ramp(a) && is_uniform(b) ? ramp(base_of(a) - b) : compute(each);
      case opcode::convert:
        if (stays_ramp(each.type, a)) return ramp(convert(each.type, base_of(a)));
        [[fallthrough]];
      default: return is_scalar && each.op != opcode::join ? as_scalar(compute(each)) : compute(each);
    }
  }

  constexpr value compute(ir::instruction each) {
    const bool on_floats = is_float(each.type) || is_float(code_[each.operands[0]].type);
    for (unsigned k = 0; k < arity_of(each.op); ++k) each.operands[k] = mapped_.at[each.operands[k]].index;
    each.varies = on_floats || each.op == opcode::join ? ir::variation::row : ir::variation::uniform;
    return into.emit(each);
  }

  constexpr value leaf(opcode op, const ir::instruction& like) {
    return into.emit_uniform(op, like.type, {}, {}, like.immediate);
  }
  constexpr value address(opcode op, bits which) { return into.emit_uniform(op, scalar::u64, {}, {}, which); }
  constexpr value lane_count(scalar type) { return into.emit_uniform(opcode::lane_count, type); }
  static constexpr std::size_t room_for(const ir::instruction& array) {
    return ir::padded(array.immediate * size_of(array.type));
  }

  constexpr value place_at(ir::id i, const mask& lanes, bool only_reads) {
    const ir::instruction& source = code_[i];
    const ir::instruction& array = code_[source.operands[0]];
    const ir::instruction& position = code_[source.operands[1]];
    const std::uint32_t stride = ir::spacing::of(source).stride;
    value start = mapped_.at[source.operands[0]] + ir::spacing::of(source).offset;
    value index = mapped_.at[source.operands[1]];
    const auto advance = [&](value count) { start = start + convert(scalar::u64, count) * stride; };

    if (position.op == opcode::flat) {
      const value before = mapped_.at[position.operands[0]];
      index = mapped_.at[position.operands[1]];
      if (is_uniform(before)) advance(before);
      else index = before + convert(scalar::i64, index);
    }
    if (array.op == opcode::local) {  // the lanes' arrays are interleaved
      const value lane = ramp(constant_like(index, 0));
      index = sum_of(index * lane_count(index.type), lane);
    }
    access how{.stride = size_of(source.type),
               .is_global = array.op == opcode::input || array.op == opcode::output,
               .leads = is_global_x(position)};
    if (is_uniform(index) || is_ramp(index)) {
      how.lanes = is_uniform(index) ? spread::single : stride == how.stride ? spread::run : spread::strided;
      advance(is_uniform(index) ? index : base_of(index));
      index = into.constant(0);
      if (how.lanes == spread::strided) index = ramp(index) * (stride / how.stride);
    } else {
      how.stride = stride;
    }

    // Reading what is in bounds does no harm, and is quicker than masking, unless each lane has to be fetched.
    const value inside = mapped_.at[source.operands[2]];
    value set;
    if (!only_reads || how.lanes > spread::run || is_constant(inside)) {
      set = set_of(active(lanes));
      set = set & set_of(inside);
      if (only_reads && how.lanes == spread::single) set = is_constant(set) ? set != 0 : any_live(set);
    } else {
      set = how.lanes == spread::single ? inside : set_of(inside);
    }
    return into.emit(opcode::place, source.type, start, index, set, how.immediate());
  }

  const ir::instruction* code_;
  ir::divergence threads_;
  ir::scratch<value> mapped_;
  ir::scratch<ir::id> last_read_;
  ir::id last_routine_ = 0;
  std::size_t next_shared_;
  std::size_t fixed_shared_;
  std::size_t next_local_ = 0;
};

/// `code` has its requirements, and no operation of a sub-group.
constexpr ir::table vectorize(ir::table_view code) { return ir::prune(vectorizer(code).into.code()); }
}  // namespace weft::detail::cpu
