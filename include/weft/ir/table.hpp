// The flat table of instructions that every front end lowers to and every back end reads.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/scalar.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::detail::ir {
/// An instruction's place in its table, and so the name of its value.
using id = std::uint32_t;

/// What a value changes with. Each includes those before it.
enum class variation : std::uint8_t { uniform, row, parameter };

struct instruction {
  opcode op = opcode::constant;
  scalar type = scalar::boolean;
  id operands[3] = {};  ///< earlier instructions; 0 past the operation's arity
  bits immediate = 0;
  variation varies = variation::uniform;  ///< set by the recorder
  bool fallible = false;                  ///< set by the recorder: whether a `check` feeds it

  friend constexpr bool operator==(const instruction&, const instruction&) = default;
};

using table = std::vector<instruction>;
using table_view = std::span<const instruction>;

/// The immediate of a `check` on a divisor. That of a check on an index is the number of the array.
inline constexpr bits zero_divisor = ~bits{0};

/// Plus its length, the immediate of a `check` on an index into a record's field.
inline constexpr bits field_index = bits{1} << 32;

/// The immediate of signed arithmetic that the user wrote, in which overflow deserves a warning. A rule's own may wrap.
inline constexpr bits meant_to_fit = 1;

/// The immediate of a `search` that ends the run.
inline constexpr bits halts = 1;

/// The result of a `search` that found nothing.
inline constexpr bits no_row = ~bits{0};

/// The result that holds the lowest row that faults, or `no_row`. A pipeline's own results follow it.
inline constexpr std::size_t fault_position = 0;

/// The most results, outputs and input arrays that a table may have, so that a run needs no allocation.
inline constexpr std::size_t most_results = 128;
inline constexpr std::size_t most_outputs = 64;
inline constexpr std::size_t most_arrays = 256;

constexpr std::size_t count_of(table_view code, opcode op) {
  std::size_t count = 0;
  for (const instruction& each : code) count += each.op == op ? 1 : 0;
  return count;
}

constexpr bool contains(table_view code, opcode op) { return count_of(code, op) != 0; }

constexpr bool contains(table_view code, category kind) {
  for (const instruction& each : code)
    if (kind_of(each.op) == kind) return true;
  return false;
}

constexpr bool uses_type(table_view code, scalar type) {
  // A float sum is declared f64 for the host's sake; a device adds it in its operand's type.
  for (const instruction& each : code)
    if (each.type == type && each.op != opcode::sum && each.op != opcode::result) return true;
  return false;
}

constexpr std::size_t result_count(table_view code) {
  std::size_t count = fault_position + 1;
  for (const instruction& each : code)
    if (each.op == opcode::result && each.immediate >= count) count = each.immediate + 1;
  return count;
}

/// The result that ends a run as soon as it is not `no_row`.
constexpr std::size_t halting_position(table_view code) {
  for (const instruction& each : code) {
    const instruction& source = code[each.operands[0]];
    if (each.op == opcode::result && source.op == opcode::search && source.immediate == halts) return each.immediate;
  }
  return fault_position;
}

/// Whether the table's stores drop rows.
constexpr bool filters(table_view code) {
  for (const instruction& each : code) {
    if (each.op != opcode::store) continue;
    const instruction& keep = code[each.operands[1]];
    return keep.op != opcode::constant || keep.immediate == 0;
  }
  return false;
}
}  // namespace weft::detail::ir
