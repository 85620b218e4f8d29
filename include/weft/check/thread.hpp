// Interprets one thread of a kernel, from the table as it was recorded.
//
// A value is computed where it stands, but does no harm until a statement uses it. Each statement goes back through
// the operands that its selects chose, and only what it meets there can fault, overflow, race or be unset.
#pragma once

#include <weft/check/routines.hpp>
#include <weft/check/watched_memory.hpp>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace weft::detail::check::inline WEFT_BUILD {
/// What all threads of a launch work with.
struct surroundings {
  ir::table_view code;
  ir::launch_frame frame;
  findings found = {};
  outline shape{code};
  watched_memory memory{code, shape, frame, found};
};

class thread {
 public:
  /// Why it is not running.
  enum class state : std::uint8_t { ready, after_spin, at_collective, finished, faulted, endless };

  state now = state::ready;

  thread(surroundings& all, viewpoint& own)
      : all_(all), code_(all.code), own_(own), cells_(code_.size()), arrays_(all.shape.local_bytes) {}

  void start(bits name) {
    const grouping groups{all_.frame.grid, all_.frame.group};
    own_ = viewpoint{name};
    ids_ = {groups.local_id(name), groups.group_id(name), groups.size, groups.global_id(name), groups.grid};
    number_ = groups.number(name);
    now = ids_[3][0] < groups.grid[0] ? state::ready : state::finished;
    next_ = 0;
  }

  /// Runs until it stops for one of the reasons above. Each time round a `while_` takes one from `iterations`.
  void run(std::uint64_t& iterations) {
    for (now = state::ready; now == state::ready;) {
      if (next_ == code_.size()) now = state::finished;
      else if (const ir::id i = next_++; !outline::consumes(code_[i].op)) cells_[i] = evaluate(i);
      else if (use_operands(code_[i])) execute(i, iterations);
      else now = state::faulted;
    }
  }

  [[nodiscard]] bits number() const { return number_; }
  [[nodiscard]] ir::id last_run() const { return next_ - 1; }

  /// These two are for the collective that it has come to.
  [[nodiscard]] bits operand(unsigned k) const { return cells_[code_[last_run()].operands[k]].value; }
  void give(bits result) { cells_[last_run()].value = result; }

 private:
  struct cell {
    bits value = 0;        ///< for a place, its offset
    bool used = false;     ///< since it was computed
    bool touched = false;  ///< a place that is in bounds, or a fetch from one that has yet to be checked for races
    bool unset = false;
  };

  [[nodiscard]] location location_of(ir::id place) const { return {code_[place].operands[0], cells_[place].value}; }

  char* address_of(ir::id place) {
    const auto [array, offset] = location_of(place);
    const bool is_own = code_[array].op == opcode::local;
    return (is_own ? arrays_.data() + all_.shape[array].offset : all_.memory.start_of(array)) + offset;
  }

  cell evaluate(ir::id i) {
    const ir::instruction& each = code_[i];
    const ir::id first = each.operands[0];
    const bits a = cells_[first].value, b = cells_[each.operands[1]].value, c = cells_[each.operands[2]].value;
    const category kind = kind_of(each.op);
    if (all_.shape[i].last_use == 0) return {};
    if (kind == category::primitive) return {meaning(each.op, each.type, code_[first].type, a, b, c)};
    if (kind == category::routine || kind == category::rare) return {call_routine(each.op, each.type, a, b, c)};
    if (each.op >= opcode::thread_index && each.op <= opcode::grid_size)
      return {ids_[to_bits(each.op) - to_bits(opcode::thread_index)][each.immediate]};
    switch (each.op) {
      case opcode::constant: return {each.immediate};
      case opcode::given: return {all_.frame.scalars[each.immediate]};
      case opcode::flat: return {a + b};
      case opcode::place: return {b * ir::spacing::of(each).stride + ir::spacing::of(each).offset, false, c != 0};
      case opcode::fetch:
        if (!cells_[first].touched) return {};
        return {load(address_of(first), each.type), false, true, all_.memory.is_unset(location_of(first))};
      case opcode::clock: return {monotonic_nanoseconds()};
      case opcode::pure_call: return {call(each)};
      default: return {a};  // a check or a read; an array or a join has no value
    }
  }

  bits call(const ir::instruction& each) {
    const ir::external_function& function = *all_.frame.attachments[each.immediate].function;
    bits arguments[ir::most_call_arguments] = {};
    ir::id list = each.operands[0];
    for (unsigned k = function.arity; k > 1; --k, list = code_[list].operands[0])
      arguments[k - 1] = cells_[code_[list].operands[1]].value;
    arguments[0] = cells_[list].value;
    return wrap(each.type, function.call(function, arguments));
  }

  /// False if the thread faults, as it does at the first failed check among those that it uses.
  bool use_operands(const ir::instruction& statement) {
    ir::id failed = ir::no_id;
    for (unsigned k = 0; k < arity_of(statement.op); ++k) failed = std::min(failed, use(statement.operands[k]));
    if (failed == ir::no_id) return true;
    const bits cause = code_[failed].immediate & 0xffff'ffff, index = cells_[code_[failed].operands[2]].value;
    tally(all_.found.faults, cause, number_, ir::thread_fault{number_, cause, index});
    return false;
  }

  ir::id use(ir::id i) {
    const ir::instruction& each = code_[i];
    if (outline::consumes(each.op) || std::exchange(cells_[i].used, true)) return ir::no_id;
    const bits a = cells_[each.operands[0]].value, b = cells_[each.operands[1]].value;
    ir::id failed = each.op == opcode::check && b == 0 ? i : ir::no_id;
    for (unsigned k = 0; k < arity_of(each.op); ++k)
      if (each.op != opcode::select || k != (a != 0 ? 2 : 1)) failed = std::min(failed, use(each.operands[k]));
    if (failed != ir::no_id) return failed;

    if (overflows(each, a, b, cells_[each.operands[2]].value))
      tally(all_.found.overflows, number_, {each.op, each.type, a, b});
    if (cells_[i].unset) all_.memory.note_unset(own_, location_of(each.operands[0]));
    if (each.op == opcode::fetch) check_read(i);
    return ir::no_id;
  }

  void check_read(ir::id fetch) {
    if (std::exchange(cells_[fetch].touched, false))
      all_.memory.touch(own_, location_of(code_[fetch].operands[0]), access::read);
  }

  /// A read belongs on its own side of a barrier or a fence, so one that may yet be used counts now.
  void check_reads_before(ir::id i) {
    for (const ir::id fetch : all_.shape.fetches) {
      if (fetch < i && all_.shape[fetch].last_use > i) check_read(fetch);
      cells_[fetch].touched = false;
    }
  }

  void execute(ir::id i, std::uint64_t& iterations) {
    const ir::instruction& each = code_[i];
    const ir::id first = each.operands[0], partner = all_.shape[i].partner;
    const bits a = cells_[first].value, b = cells_[each.operands[1]].value;
    switch (each.op) {
      case opcode::variable: cells_[i].value = a; break;
      case opcode::assign: cells_[first].value = b; break;
      case opcode::put:
        std::memcpy(address_of(first), &b, size_of(each.type));
        all_.memory.touch(own_, location_of(first), access::write);
        break;
      case opcode::atomic:
        cells_[i].value = all_.memory.atomic(own_, i, location_of(first), b, cells_[each.operands[2]].value);
        break;
      case opcode::fence:
        check_reads_before(i);
        all_.memory.order.fence(own_, static_cast<memory_scope>(each.immediate));
        break;
      case opcode::begin_if:
        if (a == 0) leave(i);
        break;
      case opcode::begin_for: count_from(i, a); break;
      case opcode::loop_while:
        if (a != 0) break;
        [[fallthrough]];
      case opcode::break_: leave(partner); break;
      case opcode::continue_: next_ = all_.shape[partner].partner; break;
      case opcode::return_: now = state::finished; break;
      case opcode::end: repeat(partner, iterations); break;
      case opcode::barrier:
      case opcode::sub_group_barrier: check_reads_before(i); [[fallthrough]];
      case opcode::shuffle:
      case opcode::ballot: now = state::at_collective; break;
      case opcode::call: cells_[i].value = call(each); break;
      case opcode::begin_loop:
      case opcode::sleep: break;
      default: internal_error("not a statement of a thread");
    }
  }

  void count_from(ir::id loop, bits count) {
    const scalar type = code_[loop].type;
    cells_[loop].value = count;
    if (meaning(opcode::less, type, type, count, cells_[code_[loop].operands[1]].value, 0) != 0) next_ = loop + 1;
    else leave(loop);
  }

  void leave(ir::id block) {
    next_ = all_.shape[block].partner + 1;
    if (all_.shape[block].may_spin) now = state::after_spin;
  }

  void repeat(ir::id block, std::uint64_t& iterations) {
    const ir::instruction& begin = code_[block];
    if (begin.op == opcode::begin_for)
      count_from(block, wrap(begin.type, cells_[block].value + cells_[begin.operands[2]].value));
    if (begin.op != opcode::begin_loop) return;
    next_ = block + 1;
    if (iterations-- == 0) now = state::endless;
  }

  surroundings& all_;
  ir::table_view code_;
  viewpoint& own_;
  std::vector<cell> cells_;
  std::vector<char> arrays_;
  std::array<ir::extents, 5> ids_{};  ///< in the order of their operations
  bits number_ = 0;
  ir::id next_ = 0;
};
}  // namespace weft::detail::check::inline WEFT_BUILD
