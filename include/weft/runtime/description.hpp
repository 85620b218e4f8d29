// Describes work for the cost model, from its tables.
#pragma once

#include <weft/core/meaning.hpp>
#include <weft/ir/loops.hpp>
#include <weft/runtime/bound_job.hpp>
#include <weft/runtime/cost_model.hpp>
#include <weft/runtime/footprint.hpp>
#include <weft/runtime/steps.hpp>

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

namespace weft::detail::model {
/// The value of an instruction that is a few steps from the constants and `scalars`.
inline std::optional<bits> known_value(ir::table_view code, ir::id index, std::span<const bits> scalars,
                                       unsigned steps = 4) {
  const ir::instruction& each = code[index];
  if (each.op == opcode::constant) return each.immediate;
  if ((each.op == opcode::argument || each.op == opcode::given) && each.immediate < scalars.size())
    return scalars[each.immediate];
  if (kind_of(each.op) != category::primitive || steps == 0) return std::nullopt;
  bits operands[3] = {};
  for (unsigned k = 0; k < arity_of(each.op); ++k) {
    const std::optional<bits> operand = known_value(code, each.operands[k], scalars, steps - 1);
    if (!operand) return std::nullopt;
    operands[k] = *operand;
  }
  if (each.op == opcode::divide && !is_float(each.type) && from_bits<std::int64_t>(operands[1]) <= 0)
    return std::nullopt;
  return meaning(each.op, each.type, code[each.operands[0]].type, operands[0], operands[1], operands[2]);
}

/// Of an `iterate`, a `begin_for` or a `begin_loop`.
inline double trips_of(ir::table_view code, const ir::instruction& loop, std::span<const bits> scalars) {
  double bounds[3] = {};
  for (unsigned k = 0; k < (loop.op == opcode::iterate ? 1 : arity_of(loop.op)); ++k) {
    const std::optional<bits> bound = known_value(code, loop.operands[k], scalars);
    if (!bound) return unknown_trips;
    bounds[k] = static_cast<double>(from_bits<std::int64_t>(*bound));
  }
  if (loop.op == opcode::iterate) return std::max(bounds[0], 0.0);
  return bounds[2] == 0 ? unknown_trips : std::max((bounds[1] - bounds[0]) / bounds[2], 0.0);
}

/// Counts an instruction that runs `times` in all, and notes what it needs.
inline void add_instruction(work& what, ir::table_view code, const ir::instruction& each, ir::precision mode,
                            double times) {
  const category kind = kind_of(each.op);
  const scalar operand = arity_of(each.op) > 0 ? code[each.operands[0]].type : each.type;
  const scalar type = kind == category::aggregate ? operand : each.type;
  const bool is_routine = kind == category::routine || kind == category::rare;
  const bool divides = is_routine || each.op == opcode::divide || each.op == opcode::sqrt;
  const bool computes =
      is_routine || kind == category::primitive || kind == category::aggregate || each.op == opcode::atomic;
  // OpenCL lets a device be lax only with floats, not with doubles.
  if (mode == ir::precision::exact) {
    what.needs.exact_division |= divides && type == scalar::f32;
    what.needs.subnormals |= computes && (type == scalar::f32 || operand == scalar::f32);
  }
  if (each.varies == ir::variation::uniform || kind == category::leaf || kind == category::sink) return;
  const double weight = kind == category::routine || each.op == opcode::philox ? 24
                        : each.op == opcode::atomic                            ? 32
                        : divides                                              ? 4
                                                                               : 1;
  (type == scalar::f64 ? what.double_operations : what.operations) += weight * times;
}

/// Adds a pass of `table` over `rows`, but not the bytes that it moves.
inline void add_table(work& what, const program& table, std::uint64_t rows, std::span<const bits> scalars = {}) {
  const ir::table_view code = table.code;
  what.needs.double_precision |= ir::uses_type(code, scalar::f64);
  what.threads = std::max(what.threads, static_cast<double>(rows));
  const std::vector<bits> open = ir::contains(code, opcode::iterate) ? ir::open_levels(code) : std::vector<bits>();
  std::vector<double> trips(open.empty() ? 0 : ir::loop_levels);
  for (const ir::instruction& each : code) {
    if (each.op != opcode::iterate) continue;
    double& longest = trips[each.immediate % ir::loop_levels];
    longest = std::max(longest, trips_of(code, each, scalars));
  }
  for (std::size_t i = 0; i < code.size(); ++i) {
    auto times = static_cast<double>(rows);
    for (bits levels = open.empty() ? 0 : open[i]; levels != 0; levels &= levels - 1)
      times *= trips[static_cast<std::size_t>(std::countr_zero(levels))];
    add_instruction(what, code, code[i], table.mode, times);
  }
}

/// Adds a job's one table. A device counts a filter's rows in a pass of their own.
inline void add_job(work& what, const job& last) {
  add_table(what, last.what, last.rows, last.scalars);
  const row_traffic row(last.what.code, last.arrays);
  const auto rows = static_cast<double>(last.rows);
  what.bytes += rows * static_cast<double>(row.read + row.written);
  what.stops_early |= ir::halting_position(last.what.code) != ir::fault_position;
  if (last.what.count == nullptr) return;
  what.device_bytes += rows * static_cast<double>(row.read);
  ++what.launches;
}

inline void add_step(work& what, const rehearsal::step& step) {
  if (step.table != nullptr) {
    add_table(what, *step.table, step.rows);
    what.bytes += static_cast<double>(step.read) + static_cast<double>(step.written);
    what.launches += step.table->count != nullptr ? 2 : 1;
    return;
  }
  const operator_cost* cost = operator_costs;
  while (step.name.find(cost->word) == std::string::npos) ++cost;
  const auto rows = static_cast<double>(step.rows);
  what.threads = std::max(what.threads, rows);
  what.thread_seconds += rows * cost->thread_seconds;
  what.device_bytes += rows * cost->device_bytes;
  what.launches += cost->launches;
  what.operator_rows = std::max(what.operator_rows, step.rows);
  // An operator's own tables are made only as it runs, and it adds floats as doubles.
  what.needs.double_precision = what.needs.exact_division = what.needs.subnormals = true;
}

inline work described(const job& given) {
  work what;
  add_job(what, given);
  return what;
}

inline void add_launch(work& what, const launch& given) {
  const ir::written_kernel& kernel = given.what->source;
  const double threads = std::max(1.0, double{1} * given.grid[0] * given.grid[1] * given.grid[2]);
  const uint128 group = uint128{given.group[0]} * given.group[1] * given.group[2];
  ++what.launches;
  what.threads = std::max(what.threads, threads);
  what.needs.double_precision |= kernel.uses_double();
  for (std::size_t d = 0; d < 3; ++d) what.group[d] = std::max(what.group[d], given.group[d]);
  what.needs.largest_group =
      std::max(what.needs.largest_group, static_cast<unsigned>(std::min<uint128>(group, UINT32_MAX)));
  what.fixed_shared_bytes = std::max(what.fixed_shared_bytes, given.what->shared_bytes);
  what.needs.shared_bytes = std::max(what.needs.shared_bytes, given.what->shared_bytes + given.sized_shared_bytes);

  constexpr std::size_t most_depth = 16;  // deeper blocks count as the last of these
  double times[most_depth + 1] = {threads}, accessed = 0, held = 0;
  std::size_t depth = 0;
  for (const ir::instruction& each : kernel.code) {
    const double now = times[std::min(depth, most_depth)];
    if (each.op != opcode::place && each.op != opcode::end) add_instruction(what, kernel.code, each, kernel.mode, now);
    if (opens_block(each.op) && ++depth <= most_depth)
      times[depth] = each.op == opcode::begin_if ? now : now * trips_of(kernel.code, each, given.scalars);
    if (each.op == opcode::end) --depth;
    if (each.op == opcode::place) accessed += now * size_of(each.type);
    what.needs.wide_atomics |= each.op == opcode::atomic && size_of(each.type) == 8;
    what.needs.clock |= each.op == opcode::clock;
    if (each.op != opcode::call && each.op != opcode::pure_call) continue;
    what.has_effects |= each.op == opcode::call;
    for (const dialect language : {dialect::cuda, dialect::opencl, dialect::vulkan})
      what.has_source[static_cast<std::size_t>(language)] &=
          !kernel.attachments[each.immediate].function->source(language).empty();
  }
  for (std::size_t i = 0; i < given.arrays.size(); ++i)
    held += static_cast<double>(given.arrays[i].bytes()) * (given.what->uses[i].read + given.what->uses[i].written);
  what.bytes += std::min(held, accessed);
}

inline work described(const launch& given) {
  work what{.launches = 0, .is_kernel = true};
  if (given.what->steps == nullptr) add_launch(what, given);  // with no allocation
  else rehearse(given, [&](const launch& step) { add_launch(what, step); });
  return what;
}

/// Whether `device`, or with none the host, is taken to have a buffer's contents.
inline bool has(const driver* device, storage& buffer, bool by_home) {
  return by_home ? buffer.home() == device : buffer.is_current_on(device);
}

/// `blocks` as `device` finds them, or with none the CPU.
inline data data_on(const driver* device, const touches& blocks, bool by_home) {
  data found;
  for (const touch& each : blocks.all) {
    const auto bytes = static_cast<double>(each.bytes);
    if (each.backing == nullptr) {
      if (device != nullptr) found.ranges += bytes * (each.is_fetched + each.is_delivered);
      if (each.is_written && !each.is_delivered) found.streamed += bytes;
      continue;
    }
    found.streamed += bytes * (each.is_fetched + each.is_written);
    if (!each.is_fetched || has(device, *each.backing, by_home)) continue;
    found.buffers += device == nullptr || has(nullptr, *each.backing, by_home) ? bytes : 2 * bytes;
  }
  if (device == nullptr) return found;
  const std::uint64_t own = own_bytes + own_bytes_a_unit * device->facts().compute_units;
  const auto fits = [&](const footprint& needed, std::uint64_t spare) {
    return needed.fits && needed.bytes + spare <= free_bytes_of(*device);
  };
  found.fits = fits(footprint(*device, blocks), own);
  found.fits_streamed = fits(footprint(*device, blocks, true), 2 * own);
  return found;
}
}  // namespace weft::detail::model
