// Interprets the tables that cpu/vectorize.hpp makes, as cpu/simd/statements.inl would run them. With it, the CPU's
// passes can be tried on hundreds of kernels, of which each would take seconds to compile.
#pragma once

#include <weft/weft.hpp>

#include <array>
#include <cstring>
#include <vector>

#include "values.hpp"

namespace tests {
namespace cpu = weft::detail::cpu;
namespace ir = weft::detail::ir;
using weft::detail::opcode;

/// One vector of threads. A scalar is the same in every lane.
class lane_model {
 public:
  static constexpr std::uint32_t lanes = 8;

  cpu::cohort own;

  lane_model(ir::table_view code, cpu::box& threads, cpu::cohort first)
      : own(first), code_(code), shape_(code), threads_(threads), values_(code.size()) {}

  /// Runs to the next barrier or result. False if it has ended instead.
  bool run() {
    while (next_ < code_.size()) {
      const ir::id i = next_++;
      if (code_[i].op == opcode::barrier || code_[i].op == opcode::result) return true;
      if (kind_of(code_[i].op) == weft::detail::category::statement) execute(i);
      else
        for (std::uint32_t lane = 0; lane < lanes; ++lane)
          values_[i][lane] = evaluate(code_[i], code_[i].varies == ir::variation::uniform ? 0 : lane);
    }
    return false;
  }

  [[nodiscard]] std::int64_t result() const { return from_bits<std::int64_t>(operand(code_[next_ - 1], 0)); }
  [[nodiscard]] ir::id position() const { return next_; }
  void go_to(ir::id position) { next_ = position; }

 private:
  [[nodiscard]] bits operand(const ir::instruction& each, unsigned k, std::uint32_t lane = 0) const {
    return values_[each.operands[k]][lane];
  }

  /// Null if the lane takes no part in the access.
  [[nodiscard]] void* address(const ir::instruction& access, std::uint32_t lane) const {
    const ir::instruction& place = code_[access.operands[0]];
    const cpu::access how = cpu::access::of(place);
    const bool is_for_all = how.lanes == cpu::spread::single && access.op == opcode::fetch;
    if (is_for_all ? operand(place, 2) == 0 : ((operand(place, 2) & own.live) >> lane & 1) == 0) return nullptr;
    const bits index = how.lanes > cpu::spread::run    ? operand(place, 1, lane)
                       : how.lanes == cpu::spread::run ? lane
                                                       : 0;
    return reinterpret_cast<void*>(operand(place, 0) + index * how.stride);
  }

  [[nodiscard]] bits set_where(auto holds) const {
    bits set = 0;
    for (std::uint32_t lane = 0; lane < lanes; ++lane) set |= holds(lane) << lane;
    return set;
  }

  [[nodiscard]] bits evaluate(const ir::instruction& each, std::uint32_t lane) const {
    const bits a = operand(each, 0, lane), b = operand(each, 1, lane), which = each.immediate;
    const scalar from = code_[each.operands[0]].type;
    const auto is_below = [&](bits k) { return meaning(opcode::less, scalar::boolean, from, wrap(from, a + k), b, 0); };
    switch (each.op) {
      case opcode::constant: return which;
      case opcode::given: return threads_.frame->scalars[which];
      case opcode::input:
      case opcode::output: return reinterpret_cast<bits>(threads_.frame->arrays[which]);
      case opcode::sized_shared: return reinterpret_cast<bits>(threads_.shared);
      case opcode::local: return reinterpret_cast<bits>(own.local);
      case opcode::thread_index: return own.first[which];
      case opcode::global_index: return threads_.origin[which] + own.first[which];
      case opcode::group_index: return threads_.group[which];
      case opcode::group_size: return threads_.size[which];
      case opcode::grid_size: return threads_.frame->grid[which];
      case opcode::lane_count: return lanes;
      case opcode::ramp: return wrap(each.type, a + lane);
      case opcode::lane_set: return set_where([&](std::uint32_t k) { return operand(each, 0, k); });
      case opcode::lanes_below: return set_where(is_below);
      case opcode::any_live: return to_bits((a & own.live) != 0);
      case opcode::fetch:
        return address(each, lane) != nullptr ? weft::detail::check::load(address(each, lane), each.type) : 0;
      case opcode::first_lane:
      case opcode::variable:
      case opcode::read:
      case opcode::place: return a;
      default: return meaning(each.op, each.type, from, a, b, operand(each, 2, lane));
    }
  }

  void execute(ir::id i) {
    const ir::instruction& each = code_[i];
    const ir::id partner = shape_[i].partner;
    const bits a = operand(each, 0);
    switch (each.op) {
      case opcode::assign: values_[each.operands[0]] = values_[each.operands[1]]; break;
      case opcode::put:
      case opcode::atomic: store(i); break;
      case opcode::require: require(each, a & own.live); break;
      case opcode::begin_if: next_ = a != 0 ? next_ : partner + 1; break;
      case opcode::loop_while: next_ = a != 0 ? next_ : shape_[partner].partner + 1; break;
      case opcode::break_: next_ = shape_[partner].partner + 1; break;
      case opcode::continue_: next_ = partner; break;
      case opcode::end: next_ = code_[partner].op == opcode::begin_loop ? partner : next_; break;
      case opcode::begin_loop: break;
      case opcode::return_:
      case opcode::retire:
        own.live &= each.op == opcode::retire ? ~a : 0;
        if (own.live == 0) next_ = static_cast<ir::id>(code_.size());
        break;
      default: FAIL("the model lacks ", describe(each.op).name);
    }
  }

  void store(ir::id i) {
    const ir::instruction& each = code_[i];
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      void* const place = address(each, lane);
      if (place == nullptr) continue;
      const ir::update what = each.op == opcode::put ? ir::update::store : ir::atomic_form::of(each).what;
      values_[i][lane] = weft::detail::check::load(place, each.type);
      const bits next = weft::detail::check::updated(what, each.type, values_[i][lane], operand(each, 1, lane),
                                                     operand(each, 2, lane));
      std::memcpy(place, &next, size_of(each.type));
    }
  }

  void require(const ir::instruction& each, bits failed) {
    if (failed == 0) return;
    const auto lane = static_cast<std::uint32_t>(std::countr_zero(failed));
    const ir::extents &grid = threads_.frame->grid, &origin = threads_.origin;
    const bits thread = (bits{origin[1]} + own.first[1]) * grid[0] + origin[0] + own.first[0] + lane;
    const bits index = operand(each, 1, lane) + ((each.immediate & cpu::from_ramp) != 0 ? lane : 0);
    if (thread < threads_.fault.thread)
      threads_.fault = {thread, each.immediate & ~cpu::from_ramp, wrap(code_[each.operands[1]].type, index)};
    own.live &= ~failed;
  }

  ir::table_view code_;
  weft::detail::check::outline shape_;
  cpu::box& threads_;
  std::vector<std::array<bits, lanes>> values_;
  ir::id next_ = 0;
};

/// The CPU back end of a grid of one or two dimensions, with the model for its loops. Those take no state, so the
/// tables are set beforehand.
class modelled_cpu {
 public:
  static inline std::size_t interiors = 0;  ///< that have run

  static void load(ir::table code) {
    plain_ = ir::uses_sub_groups(code) ? ir::without_sub_groups(code) : std::move(code);
    whole_ = cpu::vectorize(plain_);
    interior_ = ir::uses_groups(plain_) ? ir::table{} : cpu::vectorize(cpu::interior_of(plain_));
  }

  static ir::thread_fault run(const ir::launch_frame& frame) {
    cpu::kernel_loops loops{.grouped = ir::uses_groups(plain_),
                            .shared_bytes = ir::bytes_of(plain_, opcode::shared),
                            .local_bytes = ir::bytes_of(plain_, opcode::local),
                            .thread_cost = 1};
    for (cpu::kernel_loop& each : loops.levels) each = {run_box, lane_model::lanes, 1};
    for (cpu::interior_loop& each : loops.interiors) each = {loops.grouped ? nullptr : run_interior, lane_model::lanes};
    return cpu::launch_schedule(loops, frame).run();
  }

 private:
  static constexpr std::uint32_t lanes = lane_model::lanes;

  static void run_box(cpu::box& threads) {
    std::vector<lane_model> vectors;
    const std::size_t local_bytes = lanes * ir::bytes_of(plain_, opcode::local);
    for (std::uint32_t y = 0; y < threads.size[1]; ++y)
      for (std::uint32_t x = 0; x < threads.size[0]; x += lanes)
        vectors.emplace_back(whole_, threads,
                             cpu::cohort{cpu::first_lanes(std::min(lanes, threads.size[0] - x)),
                                         {x, y, 0},
                                         threads.local + vectors.size() * local_bytes});
    for (bool waits = true; std::exchange(waits, false);) {
      for (lane_model& each : vectors) waits |= each.run();
      waits &= !threads.fault.happened();
    }
  }

  static cpu::stretch run_interior(cpu::box& threads) {
    lane_model vector(interior_, threads, {cpu::first_lanes(lanes), {}, threads.local});
    vector.run();
    const std::int64_t first = std::max<std::int64_t>(vector.result() - threads.origin[0], 0);
    vector.run();
    const std::int64_t limit = std::min<std::int64_t>(vector.result() + 1 - threads.origin[0], threads.size[0]);
    if (limit - first < lanes) return {};
    // By turns, the vectors touch the first thread that is allowed and the last.
    const auto start = static_cast<std::uint32_t>(first + (++interiors % 2 == 0 ? (limit - first) % lanes : 0));
    cpu::stretch done{start, start};
    for (const ir::id body = vector.position(); done.limit + lanes <= limit; done.limit += lanes) {
      vector.own = {cpu::first_lanes(lanes), {done.limit, 0, 0}, threads.local};
      vector.go_to(body);
      vector.run();
    }
    return done;
  }

  static inline ir::table plain_, whole_, interior_;
};
}  // namespace tests
