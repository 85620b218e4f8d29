#pragma once

#include <weft/ir/launch.hpp>
#include <weft/ir/math/routines.hpp>
#include <weft/ir/passes/precision.hpp>
#include <weft/ir/table.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::ir {
/// A GPU kernel. A pattern's parameters are its table's `input`, `output` and `argument` instructions, in order.
struct kernel {
  std::string name;
  table code;
  unsigned group_size = 1;
  precision mode = precision::exact;
  const written_kernel* written = nullptr;  ///< set for a user's kernel, whose group size is left open
  bool sliced = false;  ///< it takes a part of the grid, whose first group is in three slots after the user's
};

/// A device's compiler contracts all or nothing, so a fast kernel with a precise part is built as an exact one.
inline kernel with_precision_kept(kernel built) {
  if (built.mode == precision::exact || !has_exact_part(built.code)) return built;
  built.code = contract(built.code);
  built.mode = precision::exact;
  return built;
}

/// A parameter of a user's kernel, as a device takes it.
struct device_parameter {
  enum kind : std::uint8_t { array, slot, all_slots, grid_size, first_group, faults };
  kind what;
  unsigned which = 0;  ///< the user's parameter, the slot or the dimension
};

/// OpenCL guarantees only 1024 bytes of parameters, so many scalars come in an array instead.
constexpr bool has_many_slots(const written_kernel& written) {
  return written.slots() + written.parameters.size() > 100;
}

inline std::vector<device_parameter> parameters_of(const kernel& built) {
  const written_kernel& written = *built.written;
  std::vector<device_parameter> all;
  for (unsigned i = 0; i < written.parameters.size(); ++i) {
    const parameter& each = written.parameters[i];
    if (each.is_array()) all.push_back({device_parameter::array, i});
    for (unsigned k = 0; k < each.slots && !has_many_slots(written); ++k)
      all.push_back({device_parameter::slot, each.slot + k});
  }
  if (has_many_slots(written)) all.push_back({device_parameter::all_slots});
  for (unsigned d = 0; d < 3; ++d) all.push_back({device_parameter::grid_size, d});
  for (unsigned d = 0; d < 3 && built.sliced; ++d) all.push_back({device_parameter::first_group, d});
  if (contains(built.code, opcode::report)) all.push_back({device_parameter::faults});
  return all;
}

/// A device notes faults in 32-bit words that start at 0: the complement of the lowest thread so far, a count of
/// entries, and then the entries. Each thread that is the lowest so far adds one: its number, the cause and the index,
/// with the low word of each first.
inline constexpr std::uint32_t fault_header_words = 2, fault_entry_words = 5, most_fault_entries = 4096;

/// A bit of the count of entries: the driver has ended a loop early, and no entry can be trusted.
inline constexpr std::uint32_t loop_was_cut = 1U << 31;

/// Whether it is the `report` that sets that bit. Wherever it stands, it happens as the thread ends.
constexpr bool checks_loops(const instruction& each) {
  return each.op == opcode::report && cause::of(each.immediate).what == cause::long_loop;
}

/// `faults` is a pattern's parameter of that name. A user's kernel has that for any `report`.
constexpr instruction loop_check(id faults = 0) {
  return {opcode::report, scalar::boolean, {faults, faults}, cause{cause::long_loop}.immediate()};
}

constexpr bool is_kernel_parameter(const instruction& each) {
  return each.op == opcode::input || each.op == opcode::output || each.op == opcode::argument;
}

/// The parameters that a pattern adds to a pipeline's own, numbered clear of those.
enum class extra : bits {
  first_row = bits{1} << 32,
  rows,
  groups,
  group_rows,
  partials,
  offsets,
  scalars,
  faults,
  thread,
  cause,
  index
};

/// Empty for one of the pipeline's own parameters.
constexpr std::string_view extra_name(bits immediate) {
  constexpr std::string_view names[] = {"first_row", "rows",   "groups", "group_rows", "partials", "offsets",
                                        "scalars",   "faults", "thread", "cause",      "index"};
  const auto first = static_cast<bits>(extra::first_row);
  return immediate < first ? "" : names[immediate - first];
}
}  // namespace weft::detail::ir
