// Work in which row i touches only element i of all that is written, and no row can fault. Its rows can therefore run
// in any order, in parts, or between those of other such work.
#pragma once

#include <weft/runtime/bound_job.hpp>
#include <weft/runtime/launch.hpp>

#include <optional>
#include <vector>

namespace weft::detail {
/// The description of a type as it stands in memory.
inline const element_type* stored_description(scalar type) {
  static constexpr auto all = [] {
    std::array<element_type, std::size(scalar_names)> types{};
    for (unsigned i = 0; i < types.size(); ++i) {
      const auto number = static_cast<scalar>(i);
      types[i] = {scalar_names[i], size_of(number), size_of(number), number};
    }
    return types;
  }();
  return &all[static_cast<unsigned>(stored_type(type))];
}

/// It refers to the launch or the job that it was found in.
struct elementwise {
  struct operand {
    const array_ref* array;
    const element_type* type = nullptr;  ///< null if it is not touched
    bool is_own = true;                  ///< touched only at the row's own element; if not, it is only read
    bool read = false;
    bool written = false;
    bool replaced = false;  ///< every row stores its element, and reads none
  };

  const launch* kernel;  ///< or else
  const bound_job* pipeline;
  std::uint32_t rows;
  std::vector<operand> operands;  ///< a kernel's by parameter; a pipeline's arrays, and then its outputs

  [[nodiscard]] ir::precision mode() const {
    return kernel != nullptr ? kernel->what->source.mode : pipeline->what->mode;
  }
};

inline std::optional<elementwise> as_elementwise(const launch& work) {
  const kernel_program& what = *work.what;
  if (!what.has_table() || what.grouped || work.is_empty() || work.grid[1] != 1 || work.grid[2] != 1 ||
      work.group[0] != 0)
    return std::nullopt;
  elementwise found{&work, nullptr, work.grid[0], {}};
  for (std::size_t i = 0; i < work.arrays.size(); ++i) {
    const ir::array_use& use = what.uses[i];
    const element_type* const type = what.source.parameters[i].type;
    found.operands.push_back({&work.arrays[i], nullptr, true, use.read, use.written, use.replaced});
    if (use.read || use.written) found.operands[i].type = type->is_scalar() ? stored_description(type->number) : type;
  }

  const ir::table_view code = what.source.code;
  for (const ir::instruction& each : code) {
    const ir::instruction &a = code[each.operands[0]], &b = code[each.operands[1]];
    if (each.op == opcode::atomic || each.op == opcode::fence || each.op == opcode::call || each.op == opcode::return_)
      return std::nullopt;
    if (each.op == opcode::place && (a.op == opcode::input || a.op == opcode::output))
      found.operands[a.immediate].is_own &= ir::is_global_x(b) && work.arrays[a.immediate].size >= found.rows;
    if (each.op != opcode::require) continue;
    const ir::cause why = ir::cause::of(each.immediate);
    if (why.what != ir::cause::element || !ir::is_global_x(b) || work.arrays[why.detail].size < found.rows)
      return std::nullopt;
  }
  for (const elementwise::operand& each : found.operands)
    if (each.written && !each.is_own) return std::nullopt;
  return found;
}

/// Its overlaps have been checked.
inline std::optional<elementwise> as_elementwise(const bound_job& work) {
  if (work.stages.prepare != nullptr || !work.stages.record_leaves.empty() || work.outputs.empty() ||
      work.what->count != nullptr || work.rows == 0 || work.rows >> 31 != 0)
    return std::nullopt;
  elementwise found{nullptr, &work, static_cast<std::uint32_t>(work.rows), {}};
  for (const array_ref& each : work.arrays) found.operands.push_back({&each, nullptr, !each.indexed});
  for (const array_ref& each : work.outputs) {
    if (each.size < work.rows) return std::nullopt;
    found.operands.push_back({&each, nullptr, true, false, true, true});
  }
  for (const ir::instruction& each : work.what->code) {
    if (each.op == opcode::result || each.op == opcode::iterate) return std::nullopt;
    if (each.op == opcode::store)
      found.operands[work.arrays.size() + each.immediate].type = stored_description(each.type);
    if (each.op != opcode::column && each.op != opcode::gather) continue;
    elementwise::operand& source = found.operands[each.immediate];
    if (source.is_own != (each.op == opcode::column)) return std::nullopt;  // the fields of records
    source.type = stored_description(each.type);
    source.read = true;
  }
  return found;
}

/// Runs `count` rows from `first`. Each operand's element 0 is, or would be, at its place in `addresses`. If it
/// `streams`, it replaces all that it writes, and its stores may bypass the cache. The thread must then call
/// `cpu::end_streaming` before another reads them.
inline void run_on_cpu(const elementwise& work, std::uint32_t first, std::uint32_t count, void* const* addresses,
                       bool streams = false) {
  if (const launch* const kernel = work.kernel) {
    ir::launch_frame frame{kernel->grid, kernel->group, kernel->scalars.data(), addresses,
                           kernel->what->source.attachments.data()};
    frame.first = first;
    frame.count = count;
    frame.only_replaces = streams;
    for (std::size_t i = work.operands.size(); streams && i-- > 0;)
      if (work.operands[i].written)
        frame.replaced = addresses[i], frame.replaced_size = work.operands[i].array->element_size;
    kernel->what->run(frame);
    return;
  }
  const bound_job& job = *work.pipeline;
  const ieee_mode mode;
  bits results[ir::most_results];
  job.what->run(
      {first + count, job.scalars.data(), addresses, addresses + job.arrays.size(), nullptr, true, first, streams},
      results);
}

/// Where an operand is on the host. Element 0 of an empty one can be read.
inline void* host_address(const elementwise::operand& operand) {
  static constexpr bits nothing = 0;
  return const_cast<void*>(operand.array->size != 0 ? operand.array->data : &nothing);
}

/// The same, on the host's copy of each array. The caller has made those current, and marked those that are written.
inline void run_on_cpu(const elementwise& work, std::uint32_t first, std::uint32_t count) {
  std::vector<void*> addresses;
  addresses.reserve(work.operands.size());
  for (const elementwise::operand& each : work.operands) addresses.push_back(host_address(each));
  run_on_cpu(work, first, count, addresses.data());
}
}  // namespace weft::detail
