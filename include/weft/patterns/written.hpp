// Fits a user's kernel to a GPU: the edge of the grid, faults, and what the dialect lacks.
#pragma once

#include <weft/ir/kernel.hpp>
#include <weft/ir/passes/divergence.hpp>
#include <weft/ir/passes/sub_groups.hpp>
#include <weft/patterns/atomics.hpp>
#include <weft/patterns/typed_arrays.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace weft::detail::patterns {
/// A thread that faults returns. Where others may wait for it, it goes on instead: it touches nothing out of bounds,
/// and no loop that might depend on what went wrong is repeated. What goes wrong in its group after the next barrier
/// may only follow from that, and is not reported.
class written_kernel_fitter {
 public:
  written_kernel_fitter(ir::table_view code, const ir::written_kernel& written, const machine& target, bool sliced,
                        bool linked)
      : code_(code),
        written_(written),
        target_(target),
        sliced_(sliced),
        mapped_(code.size()),
        spoilable_(code.size()),
        threads_(code, ir::among::group) {
    const auto is_require = [](const ir::instruction& each) { return each.op == opcode::require; };
    first_require_ = static_cast<ir::id>(std::find_if(code.begin(), code.end(), is_require) - code.begin());
    start(linked);
    for (ir::id i = 0; i < code.size(); ++i)
      if (code[i].op != opcode::shared) mapped_[i] = copy(i);
  }

  ir::recorder into;

 private:
  using value = ir::value;

  static constexpr std::uint32_t no_phase = ~0U;

  value leaf(opcode op, bits dimension) { return into.leaf(op, scalar::i32, dimension); }
  void barrier() { into.leaf(opcode::barrier, scalar::boolean); }
  void leave() { into.leaf(opcode::return_, scalar::boolean); }

  value index(opcode op, bits dimension) {
    if (!sliced_) return leaf(op, dimension);
    const value first = leaf(opcode::given, written_.slots() + dimension);
    const value before = op == opcode::group_index ? first : first * leaf(opcode::group_size, dimension);
    return before + leaf(op, dimension);
  }

  void start(bool linked) {
    for (ir::id i = 0; i < code_.size(); ++i)  // OpenCL declares these only in a kernel's outermost block
      if (code_[i].op == opcode::shared) mapped_[i] = ir::replay(into, code_[i], mapped_.data());
    if (written_.is_function()) return;

    value outside = into.constant(false);
    for (bits d = 0; d < 3; ++d) {
      const value own = ir::encoding(index(opcode::global_index, d));
      if (ir::uses_dimension(code_, d)) outside = outside | (own >= ir::encoding(leaf(opcode::grid_size, d)));
    }
    if (!ir::uses_groups(code_)) ir::when(outside, [&] { leave(); });
    if (linked) follow();
    thread_ = ir::convert(scalar::u64, index(opcode::global_index, 2));
    for (bits d = 2; d-- > 0;) {
      const value before = thread_ * ir::convert(scalar::u64, leaf(opcode::grid_size, d));
      thread_ = before + ir::convert(scalar::u64, index(opcode::global_index, d));
    }

    const auto is_collective = [](const ir::instruction& each) { return ir::is_collective(each.op); };
    if (first_require_ == code_.size() || std::none_of(code_.begin(), code_.end(), is_collective)) return;
    faulted_.emplace(into.constant(false));
    all_faulted_.emplace(into.constant(false));
    phase_.emplace(into.constant(0U));
    const value word = into.leaf(opcode::shared, scalar::u32, 1);
    first_fault_ = ir::place_in(word, into.constant(0));
    ir::when(ir::rank_in_group(into) == 0, [&] { ir::put(first_fault_, into.constant(no_phase)); });
    barrier();
  }

  /// A launch reads only what the one before it wrote, so all its threads agree. Nothing of this outlasts the test, to
  /// take a register from the kernel's loops.
  void follow() {
    const value before = into.leaf(opcode::input, scalar::u32, written_.parameters.size() - 3);
    const value skipped = into.leaf(opcode::output, scalar::u32, written_.parameters.size() - 2);
    const value link = leaf(opcode::given, written_.slots() - 1);
    const value entries = ir::fetch(ir::place_in(before, into.constant(1)));
    ir::when((entries | ir::fetch(ir::place_in(skipped, link))) != 0,
             [&] { ir::put(ir::place_in(skipped, link + 1), into.constant(1U)), leave(); });
  }

  [[nodiscard]] bool is_spoilable(const ir::instruction& each) const {
    for (unsigned k = 0; k < arity_of(each.op); ++k)
      if (spoilable_[each.operands[k]]) return true;
    return each.op == opcode::fetch || each.op == opcode::read || each.op == opcode::pure_call ||
           each.op == opcode::call || each.op == opcode::atomic || each.op == opcode::shuffle ||
           (each.op == opcode::divide && code_[each.operands[1]].op != opcode::constant);
  }

  /// `loop` is the innermost open one. A loop around it brings it the faults that come later in the text.
  [[nodiscard]] bool may_run_away(ir::id loop) const {
    const auto has_fault = [&](ir::id block) {
      return code_[block].op != opcode::begin_if && threads_[block].end > first_require_;
    };
    return faulted_ && (code_[loop].op == opcode::begin_loop || spoilable_[loop]) &&
           std::any_of(open_.begin(), open_.end(), has_fault);
  }
  [[nodiscard]] bool is_convergent(ir::id loop) const { return threads_.converges_at(loop) && !threads_[loop].parts; }

  value copy(ir::id i) {
    const ir::instruction& each = code_[i];
    const value a = mapped_[each.operands[0]], b = mapped_[each.operands[1]], c = mapped_[each.operands[2]];
    spoilable_[i] = is_spoilable(each);
    if (opens_block(each.op)) open_block(i);
    if (each.op == opcode::end) close_block();
    if (phase_ && ir::is_collective(each.op)) phase_->set(phase_->get() + 1);
    switch (each.op) {
      case opcode::group_index:
      case opcode::global_index: return index(each.op, each.immediate);
      case opcode::require:
        if (faulted_ && !threads_[each.operands[0]].varies && threads_.converges_at(i))
          all_faulted_->set(all_faulted_->get() | !a);
        require(a, b, each.immediate);
        return {};
      case opcode::put: ir::when(guard_of(a), [&] { ir::put(unguarded(a), b); }); return {};
      case opcode::atomic: return atomic(ir::atomic_form::of(each), a, b, c);
      case opcode::loop_while:
        return ir::unary(each.op, may_run_away(open_.back()) ? a & !has_faulted(open_.back()) : a);
      case opcode::begin_for:
        if (may_run_away(i)) return into.emit(each.op, each.type, a, ir::select(has_faulted(i), a, b), c);
        [[fallthrough]];
      default: return ir::replay(into, each, mapped_.data());
    }
  }

  void open_block(ir::id block) {
    open_.push_back(block);
    if (code_[block].op == opcode::begin_if || !may_run_away(block) || is_convergent(block)) return;
    // What this thread has from the others is spoiled if one of them faulted before the last barrier.
    const value first = ir::atomic({ir::update::load, memory_scope::group}, first_fault_, into.constant(0U));
    const value is_spoiled = first < phase_->get();
    faulted_->set(faulted_->get() | is_spoiled);
  }

  void close_block() {
    const ir::id block = open_.back();
    open_.pop_back();
    if (!target_.needs_closing_barriers || code_[block].op == opcode::begin_if) return;
    const ir::table_view body = into.code().subspan(mapped_[block].index);
    const auto is_statement = [](const ir::instruction& each) { return kind_of(each.op) == category::statement; };
    if (ir::contains(body, opcode::barrier) &&
        std::find_if(body.rbegin(), body.rend(), is_statement)->op != opcode::barrier)
      barrier();
  }

  /// All threads must leave a loop together if they would have without the fault. Its bounds are the same for all, so
  /// only a fault that they all had can have spoiled them, or one before the last barrier.
  value has_faulted(ir::id loop) {
    if (!is_convergent(loop)) return faulted_->get();
    barrier();
    const value any = ir::fetch(first_fault_) < phase_->get();
    barrier();
    return any | all_faulted_->get();
  }

  void require(value holds, value index, bits cause) {
    if (ir::is_constant(holds) && definition(holds).immediate != 0) return;
    const auto report = [&] {
      into.emit(opcode::report, scalar::boolean, thread_, ir::convert(scalar::u64, index), {}, cause);
    };
    if (!faulted_) return ir::when(!holds, [&] { report(), leave(); });
    ir::when(!(holds | faulted_->get()), [&] {
      const value now = phase_->get();
      ir::when(!(ir::atomic({ir::update::min, memory_scope::group}, first_fault_, now) < now), report);
      faulted_->set(into.constant(true));
    });
  }

  /// What a store must still test.
  value guard_of(value place) { return faulted_ ? into.operand(place, 2) : into.constant(true); }

  value unguarded(value place) {
    ir::instruction same = definition(place);
    same.operands[2] = into.constant(true).index;
    return into.emit(same);
  }

  value atomic(ir::atomic_form form, value place, value operand, value expected) {
    const auto apply = [&] { return atomic_on(target_, form, unguarded(place), operand, expected); };
    if (!faulted_) return apply();
    const ir::variable old(ir::constant_like(operand, 0));
    ir::when(guard_of(place), [&] { old.set(apply()); });
    return old.get();
  }

  ir::table_view code_;
  const ir::written_kernel& written_;
  const machine& target_;
  bool sliced_;
  std::vector<value> mapped_;
  std::vector<bool> spoilable_;  ///< whether a fault can change the value
  ir::divergence threads_;
  std::vector<ir::id> open_;
  ir::id first_require_ = 0;
  value thread_;
  std::optional<ir::variable> faulted_;      ///< if a thread that faults must go on
  std::optional<ir::variable> all_faulted_;  ///< a check failed that is the same for the whole group
  std::optional<ir::variable> phase_;        ///< the collectives that it has passed
  value first_fault_;                        ///< in shared memory: the phase of the group's first fault
};

/// A kernel that is `linked` does nothing after a fault in its chain. Its last parameters are the faults of the launch
/// before, a flag for each launch of whether the one before that was skipped, and its own place among those.
inline ir::kernel fit(const ir::written_kernel& written, std::string name, const machine& target, bool sliced = false,
                      bool linked = false) {
  const bool emulates = target.warp_size != ir::sub_group_size && ir::uses_sub_groups(written.code);
  const ir::table emulated = emulates ? ir::without_sub_groups(written.code) : ir::table{};
  const written_kernel_fitter fitter(emulates ? emulated : written.code, written, target, sliced, linked);
  ir::table code = target.is_shader ? with_typed_arrays(ir::prune(fitter.into.code())) : ir::prune(fitter.into.code());
  const auto may_loop = [](const ir::instruction& each) {
    return each.op == opcode::begin_for || each.op == opcode::begin_loop || each.op == opcode::call ||
           each.op == opcode::pure_call;
  };
  if (target.limits_loops && std::any_of(code.begin(), code.end(), may_loop)) code.push_back(ir::loop_check());
  return ir::with_precision_kept({std::move(name), std::move(code), 0, written.mode, &written, sliced});
}
}  // namespace weft::detail::patterns
