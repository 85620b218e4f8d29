// Runs a table one row at a time. It is the reference for the back ends, and says what went wrong in a faulty row.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/core/philox.hpp>
#include <weft/ir/frame.hpp>
#include <weft/ir/loops.hpp>
#include <weft/ir/passes/combining.hpp>
#include <weft/ir/simplify.hpp>
#include <weft/ir/table.hpp>

#include <cstring>
#include <optional>
#include <vector>

namespace weft::detail::check::inline WEFT_BUILD {
struct fault {
  std::uint64_t row = 0;
  bits cause = 0;  ///< the immediate of the check
  bits index = 0;
  scalar index_type = scalar::i64;
};

/// `call_routine`, which a table with no math functions can do without, and so save compiling it.
using routine_caller = bits (*)(opcode, scalar, bits, bits, bits);

/// Sees each operation, and may spoil its value as a failed check would.
class watcher {
 public:
  /// The index to blame, if it objects.
  virtual std::optional<bits> objection(const ir::instruction& each, bits a, bits b, bits c) = 0;

 protected:
  ~watcher() = default;
};

/// Interprets a table as it was recorded, with its checks. With no outputs in the frame, it stores nothing.
class interpreter {
 public:
  WEFT_COLD interpreter(ir::table_view code, const ir::frame& frame, routine_caller call, watcher* watching = nullptr)
      : code_(code), frame_(frame), call_(call), watcher_(watching), cells_(code.size()), open_(ir::open_levels(code)) {
    for (ir::id i = 0; i < code_.size(); ++i) {
      const ir::instruction& each = code_[i];
      if (each.varies == ir::variation::uniform) evaluate(i);
      if (each.op == opcode::search) cells_[i].value = ir::no_row;
      if (each.op == opcode::fold) cells_[i].value = cells_[each.operands[2]].value;
    }
  }

  /// Takes the searches that `results` place before `row` as settled, so that their faults no longer count.
  WEFT_COLD void settle_searches(const bits* results, std::uint64_t row) {
    for (const ir::instruction& each : code_)
      if (each.op == opcode::result && code_[each.operands[0]].op == opcode::search && results[each.immediate] < row)
        cells_[each.operands[0]].value = results[each.immediate];
  }

  /// Runs the rows from `first` to before `last`, or to the first fault.
  WEFT_COLD std::optional<fault> run(std::uint64_t first, std::uint64_t last) {
    for (row_ = first; row_ < last; ++row_) {
      bool kept = false;
      for (ir::id i = 0; i < code_.size(); ++i) {
        const ir::instruction& each = code_[i];
        if (each.varies != ir::variation::row || each.op == opcode::result || open_[i] != 0) continue;
        const failure blame = each.op == opcode::store                  ? store(each, kept)
                              : kind_of(each.op) == category::aggregate ? accumulate(i)
                                                                        : (evaluate(i), failure{});
        if (!blame.happened()) continue;
        const ir::instruction& check = code_[blame.check];
        return fault{row_, check.immediate, blame.index, code_[check.operands[2]].type};
      }
      written_ += kept ? 1 : 0;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::uint64_t written() const { return written_; }

  /// In the row that was run last.
  [[nodiscard]] bits value(ir::id i) const { return cells_[i].value; }

  [[nodiscard]] bits result(std::size_t position) const {
    for (const ir::instruction& each : code_)
      if (each.op == opcode::result && each.immediate == position) return cells_[each.operands[0]].value;
    return ir::no_row;
  }

 private:
  struct failure {
    std::uint64_t order = ~std::uint64_t{0};  ///< among the checks that have failed
    ir::id check = ir::no_id;
    bits index = 0;

    [[nodiscard]] bool happened() const { return check != ir::no_id; }
  };

  struct cell {
    bits value = 0;
    failure blame;  ///< the first that spoils the value
  };

  [[nodiscard]] bits load(const ir::instruction& each, std::uint64_t index) const {
    bits value = 0;
    const unsigned size = size_of(each.type);
    std::memcpy(&value, static_cast<const char*>(frame_.arrays[each.immediate]) + index * size, size);
    return wrap(each.type, value);
  }

  WEFT_COLD void evaluate(ir::id i) {
    const ir::instruction& each = code_[i];
    if (each.op == opcode::iterate) return iterate(i);
    if (each.op == opcode::outcome) return;
    const cell operands[] = {cells_[each.operands[0]], cells_[each.operands[1]], cells_[each.operands[2]]};
    const bits a = operands[0].value;
    const bits b = operands[1].value;
    const bits c = operands[2].value;
    cell out;
    for (unsigned k = 0; k < arity_of(each.op); ++k) {
      const bool is_used = each.op != opcode::select || k == 0 || (k == (a != 0 ? 1 : 2) && !out.blame.happened());
      if (is_used && operands[k].blame.order < out.blame.order) out.blame = operands[k].blame;
    }
    if (each.op == opcode::check && b == 0 && !out.blame.happened()) out.blame = {failures_++, i, c};
    if (watcher_ != nullptr && !out.blame.happened())
      if (const std::optional<bits> index = watcher_->objection(each, a, b, c)) out.blame = {failures_++, i, *index};

    if (each.op == opcode::constant) out.value = each.immediate;
    else if (each.op == opcode::argument) out.value = frame_.scalars[each.immediate];
    else if (each.op == opcode::parameter) out.value = parameters_[each.immediate];
    else if (each.op == opcode::row) out.value = wrap(each.type, row_);
    else if (each.op == opcode::column || each.op == opcode::gather)
      out.value = load(each, each.op == opcode::column ? row_ : a);
    else if (each.op == opcode::philox) out.value = philox::word_at(each.type, row_ + a, b, c);
    else if (each.op == opcode::check) out.value = a;
    else if (kind_of(each.op) != category::primitive) out.value = call_(each.op, each.type, a, b, c);
    else out.value = meaning(each.op, each.type, code_[each.operands[0]].type, a, b, c);
    cells_[i] = out;
  }

  WEFT_COLD void iterate(ir::id loop) {
    const cell trips = cells_[code_[loop].operands[0]];
    const bool runs = !trips.blame.happened() && cells_[code_[loop].operands[2]].value != 0;
    const std::vector<ir::id> carries = ir::carries_of(code_, loop), body = ir::body_of(code_, loop);
    for (const ir::id i : carries) cells_[i] = cells_[code_[i].operands[0]];
    for (bits trip = 0; runs && trip < trips.value; ++trip) {
      for (const ir::id i : body) {
        const ir::instruction& each = code_[i];
        if (each.op == opcode::carried) cells_[i] = cells_[ir::carry_for(code_, loop, each)];
        else if (ir::is_loop_leaf(each.op)) cells_[i].value = each.op == opcode::trip ? trip : 1;
        else evaluate(i);
      }
      for (const ir::id i : carries) cells_[i] = cells_[code_[i].operands[1]];
    }
    for (const ir::id i : ir::outcomes_of(code_, loop)) {
      cells_[i] = cells_[ir::carry_for(code_, loop, code_[i])];
      if (trips.blame.happened()) cells_[i].blame = trips.blame;
    }
  }

  /// Adds this row to an aggregate, and gives the check that spoils it.
  WEFT_COLD failure accumulate(ir::id i) {
    const ir::instruction& each = code_[i];
    const cell input = cells_[each.operands[0]];
    bits& total = cells_[i].value;
    if (each.op == opcode::search) {
      if (total != ir::no_row) return {};
      if (input.value != 0) total = row_;
    } else if (each.op != opcode::fold) {
      const bits widened = meaning(opcode::convert, each.type, code_[each.operands[0]].type, input.value, 0, 0);
      total = meaning(opcode::add, each.type, each.type, total, widened, 0);
    } else if (!input.blame.happened()) {
      parameters_[0] = total;
      parameters_[1] = input.value;
      const ir::id combined = each.operands[1];
      for (const ir::id k : ir::combining_steps(code_, combined)) evaluate(k);
      total = cells_[combined].value;
      return cells_[combined].blame;
    }
    return input.blame;
  }

  WEFT_COLD failure store(const ir::instruction& each, bool& kept) {
    const cell value = cells_[each.operands[0]];
    const cell keep = cells_[each.operands[1]];
    kept = keep.value != 0;
    if (keep.blame.happened() || !kept) return keep.blame;
    const unsigned size = size_of(each.type);
    if (frame_.outputs != nullptr)
      std::memcpy(static_cast<char*>(frame_.outputs[each.immediate]) + written_ * size, &value.value, size);
    return value.blame;
  }

  ir::table_view code_;
  ir::frame frame_;
  routine_caller call_;
  watcher* watcher_;
  std::vector<cell> cells_;
  std::vector<bits> open_;
  bits parameters_[2] = {};
  std::uint64_t row_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t failures_ = 0;
};
}  // namespace weft::detail::check::inline WEFT_BUILD
