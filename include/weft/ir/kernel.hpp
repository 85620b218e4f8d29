#pragma once

#include <weft/ir/math/routines.hpp>
#include <weft/ir/table.hpp>

#include <string>
#include <string_view>

namespace weft::detail::ir {
/// A GPU kernel. Its parameters are its table's `input`, `output` and `argument` instructions, in order.
struct kernel {
  std::string name;
  table code;
  unsigned group_size = 1;
  precision mode = precision::exact;
};

constexpr bool is_kernel_parameter(const instruction& each) {
  return each.op == opcode::input || each.op == opcode::output || each.op == opcode::argument;
}

/// The parameters that a pattern adds to a pipeline's own, numbered clear of those.
enum class extra : bits { first_row = bits{1} << 32, rows, groups, group_rows, partials, offsets, scalars };

/// Empty for one of the pipeline's own parameters.
constexpr std::string_view extra_name(bits immediate) {
  constexpr std::string_view names[] = {"first_row", "rows", "groups", "group_rows", "partials", "offsets", "scalars"};
  const auto first = static_cast<bits>(extra::first_row);
  return immediate < first ? "" : names[immediate - first];
}
}  // namespace weft::detail::ir
