// Runs a table on a back end and through the interpreter, and compares all that they give.
#pragma once

#include <weft/check/interpreter.hpp>
#include <weft/ir/passes/guard.hpp>
#include <weft/runtime/destinations.hpp>
#include <weft/runtime/execute.hpp>

#include <cstring>
#include <vector>

#include "harness.hpp"
#include "tables.hpp"

namespace tests {
/// What one run gives. After a fault, the rest is unspecified.
struct outcome {
  std::uint64_t fault_row = ir::no_row;
  std::uint64_t written = 0;
  std::vector<bits> results;
  std::vector<std::vector<bits>> outputs;  ///< as bytes; words keep them aligned
};

/// The inputs of a random table: edge values, small numbers and random bits.
class trial {
 public:
  trial(std::size_t rows, bits seed, bits first_unguarded = ir::no_row) : rows_(rows) {
    dice source(seed);
    for (const scalar type : all_scalars) {
      const std::vector<bits> edge = edge_bits(type);
      const auto draw = [&] {
        const std::size_t choice = source.below(3);
        if (choice == 0) return edge[source.below(edge.size())];
        const bits small = weft::detail::meaning(opcode::convert, type, scalar::i64, source.below(200) - 100, 0, 0);
        return choice == 1 ? small : wrap(type, source.roll());
      };
      std::vector<bits>& column = columns_.emplace_back(rows + 1);
      for (std::size_t row = 0; row < rows; ++row) {
        const bits value = draw();
        std::memcpy(reinterpret_cast<char*>(column.data()) + row * size_of(type), &value, size_of(type));
      }
      arrays_.push_back({column.data(), rows, size_of(type), false, nullptr, {}});
      scalars_.push_back(draw());
    }
    scalars_.insert(scalars_.end(), {std::min<bits>(rows, 100), first_unguarded});
  }

  [[nodiscard]] outcome interpret(ir::table_view code) const {
    outcome seen = room_for(code);
    std::vector<const void*> arrays;
    for (const auto& each : columns_) arrays.push_back(each.data());
    std::vector<void*> outputs;
    for (auto& each : seen.outputs) outputs.push_back(each.data());
    weft::detail::check::interpreter reference(code, {rows_, scalars_.data(), arrays.data(), outputs.data()}, nullptr);
    if (const auto fault = reference.run(0, rows_)) seen.fault_row = fault->row;
    seen.written = reference.written();
    for (std::size_t i = 0; i < seen.results.size(); ++i) seen.results[i] = reference.result(i);
    return seen;
  }

  /// `what` holds the guarded form of `recorded`, and raises no faults itself.
  [[nodiscard]] outcome run(const weft::detail::program& what, ir::table_view recorded, weft::device device) const {
    outcome seen = room_for(recorded);
    std::vector<weft::detail::array_ref> outputs;
    for (const ir::instruction& each : recorded)
      if (each.op == opcode::store)
        outputs.push_back({seen.outputs[each.immediate].data(), rows_, size_of(each.type), false, nullptr, {}});
    weft::detail::given_arrays destination(outputs);
    const weft::detail::job work{what, rows_, scalars_, arrays_, outputs.empty() ? nullptr : &destination};
    if (auto* const target = weft::detail::device_access::accelerator_of(device))
      seen.written = target->run(work, seen.results.data());
    else if (outputs.empty()) weft::detail::execute(work, weft::detail::placement(device), seen.results.data());
    else seen.written = weft::detail::store_on_cpu(work, false, seen.results.data());
    seen.fault_row = ir::first_fault(recorded, seen.results.data());
    return seen;
  }

 private:
  [[nodiscard]] outcome room_for(ir::table_view code) const {
    return {ir::no_row, 0, std::vector<bits>(ir::most_results),
            std::vector(ir::count_of(code, opcode::store), std::vector<bits>(rows_ + 1))};
  }

  std::size_t rows_;
  std::vector<std::vector<bits>> columns_;
  std::vector<weft::detail::array_ref> arrays_;
  std::vector<bits> scalars_;
};

/// The first thing in which `got` is not `wanted`; empty if there is none. Rows past those written count too.
inline std::string difference(ir::table_view code, const outcome& got, const outcome& wanted) {
  using weft::detail::concat;
  if (got.fault_row != wanted.fault_row) return concat("fault at ", got.fault_row, ", not ", wanted.fault_row);
  if (wanted.fault_row != ir::no_row) return {};
  if (got.written != wanted.written) return concat(got.written, " rows, not ", wanted.written);
  for (const ir::instruction& each : code) {
    const bits position = each.immediate;
    if (each.op == opcode::result && !same_bits(each.type, got.results[position], wanted.results[position]))
      return concat("result ", position, " is ", got.results[position], ", not ", wanted.results[position]);
    for (std::size_t row = 0; each.op == opcode::store && row < wanted.outputs[position].size(); ++row) {
      const auto at = [&](const outcome& from) {
        bits value = 0;
        const unsigned size = size_of(each.type);
        std::memcpy(&value, reinterpret_cast<const char*>(from.outputs[position].data()) + row * size, size);
        return value;
      };
      if (!same_bits(each.type, at(got), at(wanted)))
        return concat("output ", position, " has ", at(got), " at row ", row, ", not ", at(wanted));
    }
  }
  return {};
}

/// Runs on short and long inputs, with no failed check selected and then with some.
inline void check_program(const weft::detail::program& what, ir::table_view recorded, weft::device device) {
  bits seed = 0;
  for (const std::size_t rows : {std::size_t{1}, std::size_t{131}, std::min<std::size_t>(many_rows() / 2, 9'001)})
    for (const bits first_unguarded : {ir::no_row, bits{rows * 2 / 3}}) {
      INFO(rows, " rows, unguarded from ", first_unguarded);
      const trial inputs(rows, ++seed, first_unguarded);
      const outcome wanted = inputs.interpret(recorded);
      if (first_unguarded == ir::no_row) CHECK(wanted.fault_row == ir::no_row);
      on_each_schedule([&] { CHECK(difference(recorded, inputs.run(what, recorded, device), wanted) == ""); });
    }
}

/// Merges sets of results as a program's compiled `merge` would. It takes no state, so the table is set beforehand.
struct interpreted_merge {
  static inline ir::table_view code;

  static bits evaluate(ir::id index, const bits* scalars, bits a, bits b) {
    const ir::instruction& each = code[index];
    if (each.op == opcode::constant) return each.immediate;
    if (each.op == opcode::argument) return scalars[each.immediate];
    if (each.op == opcode::parameter) return each.immediate == 0 ? a : b;
    bits operands[3] = {};
    for (unsigned k = 0; k < arity_of(each.op); ++k) operands[k] = evaluate(each.operands[k], scalars, a, b);
    return weft::detail::meaning(each.op, each.type, code[each.operands[0]].type, operands[0], operands[1],
                                 operands[2]);
  }

  static void merge(const ir::frame& frame, bits* sets, std::size_t count) {
    for (const ir::instruction& each : code)
      for (std::size_t set = 1; each.op == opcode::result && set < count; ++set) {
        const ir::instruction& aggregate = code[each.operands[0]];
        bits& total = sets[each.immediate];
        const bits later = sets[set * ir::result_count(code) + each.immediate];
        if (aggregate.op == opcode::search) total = std::min(total, later);
        else if (aggregate.op == opcode::fold) total = evaluate(aggregate.operands[1], frame.scalars, total, later);
        else total = weft::detail::meaning(opcode::add, each.type, each.type, total, later, 0);
      }
  }
};

/// The same, for a table that was made at run time, which only a driver can run.
inline void check_table(const ir::table& recorded, weft::device device) {
  const ir::table code = ir::guard(recorded, true);
  interpreted_merge::code = code;
  check_program({"trial", code, ir::precision::exact, nullptr, nullptr, interpreted_merge::merge, nullptr}, recorded,
                device);
}
}  // namespace tests
