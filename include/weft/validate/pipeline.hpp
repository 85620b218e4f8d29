// Validates a pipeline that ends in aggregates or in `into`.
#pragma once

#include <weft/check/rows.hpp>
#include <weft/query/program.hpp>
#include <weft/runtime/destinations.hpp>
#include <weft/validate/copies.hpp>
#include <weft/validate/trial.hpp>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

namespace weft::detail::validation::inline WEFT_BUILD {
class pipeline_trial : trial {
 public:
  pipeline_trial(const bound_job& work, const validation_options& options)
      : trial(concat("the pipeline's ", work.what->name), decided(work, false), options),
        work_(work),
        code_(work.recorded),
        sums_(code_.size()) {}

  validation_report run() {
    const ieee_mode mode;
    if (!prepare()) return finish();
    interpret();
    if (fault_ && work_.what->raise_fault == nullptr)
      skip_devices(severity::note, "it is unchecked, and a row that faults has an unspecified value");
    for (const device each : devices_) try_on(each);
    return finish();
  }

 private:
  struct faulty_row {
    std::uint64_t row;
  };

  /// The program, but for how it raises a fault, which is then not taken for a refusal.
  struct observed_program : program {
    ir::table_view recorded;

    static void throw_row(const job& work, const bits* results) {
      const std::uint64_t row = ir::first_fault(static_cast<const observed_program&>(work.what).recorded, results);
      if (row != ir::no_row) throw faulty_row{row};
    }
  };

  /// Makes the passes before the last, on the plan's own device, and gives the last one an output for each store.
  bool prepare() {
    if (work_.stages.prepare != nullptr) {
      note(issue_kind::not_compared, severity::note,
           "only the last pass is compared; those before it ran on the plan's device");
      given_arrays output(work_.outputs);
      try {
        check_overlaps(work_.view(&output), work_.stages.moves_rows);
        work_ = prepared(work_);
      } catch (const error& thrown) {
        note_refusal(target_, thrown);
        return false;
      }
    }
    if (!work_.stages.record_leaves.empty() || (work_.outputs.empty() && work_.aggregates.empty())) {
      std::uint64_t rows = work_.rows;
      for (const array_ref& each : std::exchange(work_.outputs, {})) rows = std::min<std::uint64_t>(rows, each.size);
      for (const ir::instruction& each : code_)
        if (each.op == opcode::store) work_.outputs.push_back(allocate_array(rows, size_of(each.type)));
    }
    return true;
  }

  /// The inputs and then the outputs.
  [[nodiscard]] std::vector<array_ref> copies() const {
    std::vector<array_ref> all = work_.arrays;
    all.insert(all.end(), work_.outputs.begin(), work_.outputs.end());
    return copies_of(all);
  }

  void interpret() {
    const std::vector<array_ref> arrays = copies();
    const job work{*work_.what, work_.rows, work_.scalars, std::span(arrays).first(work_.arrays.size())};
    host_frame frame(work);
    std::vector<void*> outputs;
    for (const array_ref& given : std::span(arrays).subspan(work_.arrays.size())) {
      outputs_.push_back(allocate_array(std::max<std::size_t>(given.size, work_.rows), given.element_size));
      outputs.push_back(outputs_.back().backing->address());
      if (given.size != 0) std::memcpy(outputs.back(), given.data, given.bytes());
    }
    frame.outputs = outputs.data();

    check::interpreter reference(code_, frame, check::call_routine);
    for (std::uint64_t row = 0; row < work_.rows && !fault_; ++row) {
      fault_ = reference.run(row, row + 1);
      for (ir::id i = 0; i < code_.size(); ++i)
        if (const ir::id term = code_[i].operands[0]; code_[i].op == opcode::sum && is_float(code_[i].type))
          sums_[i].add(as_double(code_[term].type, reference.value(term)));
    }
    written_ = reference.written();
    for (std::size_t position = 0; position < ir::result_count(code_); ++position)
      results_.push_back(reference.result(position));

    if (fault_) note(issue_kind::fault, severity::error, describe_fault(work, *fault_));
    for (const auto& each : check::overflow_finder().run(code_, frame, fault_ ? fault_->row : work_.rows))
      note_overflow(each, concat("row ", each.thread));
  }

  void try_on(device where) {
    const std::vector<array_ref> arrays = copies();
    observed_program what{*work_.what, code_};
    if (what.raise_fault != nullptr) what.raise_fault = observed_program::throw_row;
    given_arrays output{std::span(arrays).subspan(work_.arrays.size())};
    const job work{what, work_.rows, work_.scalars, std::span(arrays).first(work_.arrays.size()),
                   output.arrays.empty() ? nullptr : &output};
    bits results[ir::most_results] = {};
    std::uint64_t written = 0, faulty = ir::no_row;
    try {
      if (work.output != nullptr) written = store(work, placement(where));
      else execute(work, placement(where), results);
    } catch (const faulty_row& thrown) {
      faulty = thrown.row;
    } catch (const error& thrown) {
      return note_refusal(where, thrown);
    }
    report_.devices.push_back(where.name());

    const std::string_view excuse = excuse_for(code_, what.mode, where);
    const auto text = [](std::uint64_t row) { return row == ir::no_row ? "" : concat("row ", row, " faults"); };
    if (fault_ || faulty != ir::no_row)  // where a reduce's operation faults depends on the order
      compare_faults(where, text(faulty), text(fault_ ? fault_->row : ir::no_row),
                     !excuse.empty() || ir::contains(what.code, opcode::trap));
    else if (work.output != nullptr) compare_outputs(where, excuse, written, output.arrays);
    else compare_aggregates(where, excuse, results);
  }

  /// The elements past the last row count too, as they must be untouched.
  void compare_outputs(device where, std::string_view excuse, std::uint64_t written, std::span<const array_ref> got) {
    comparison lengths(options_, excuse);
    lengths.add(scalar::u64, written, written_, 0, [] { return "the number of rows"; });
    lengths.report(where.name(), report_.issues);
    for (const ir::instruction& each : code_) {
      if (each.op != opcode::store || written != written_) continue;
      comparison differences(options_, excuse);
      for (std::size_t row = 0; row < got[each.immediate].size; ++row) {
        const auto at = [&](const array_ref& array) {
          return check::load(static_cast<const char*>(array.data) + row * array.element_size, each.type);
        };
        differences.add(each.type, at(got[each.immediate]), at(outputs_[each.immediate]), 0,
                        [&] { return concat("element ", row, " of output ", each.immediate + 1); });
      }
      differences.report(where.name(), report_.issues);
    }
  }

  void compare_aggregates(device where, std::string_view excuse, const bits* results) {
    for (const ir::instruction& each : code_) {
      if (each.op != opcode::result) continue;
      std::size_t number = 0, first = ir::fault_position + 1;
      while (each.immediate >= first + work_.aggregates[number].results) first += work_.aggregates[number++].results;
      const aggregate_part& part = work_.aggregates[number];
      const ir::instruction& total = code_[each.operands[0]];
      const bool is_reordered = part.name == "reduce" && is_float(total.type);

      comparison differences(options_, is_reordered ? "the order of a reduce" : excuse);
      const auto name = [&] {
        const bool is_whole = part.results == 1 || total.op == opcode::fold;
        return concat(is_whole                    ? ""
                      : total.op == opcode::count ? "the count of "
                                                  : "a sum of ",
                      "aggregate ", number + 1, " (", part.name, ")");
      };
      const bits got = results[each.immediate], wanted = results_[each.immediate];
      if (total.op == opcode::search) {
        const bool sought = part.name != "all";
        differences.add(scalar::u8, (got != ir::no_row) == sought, (wanted != ir::no_row) == sought, 0, name);
      } else if (total.op == opcode::sum && is_float(total.type)) {
        compare_sum(code_[total.operands[0]].type, from_bits<double>(got), sums_[each.operands[0]], differences, name);
      } else {
        const bits negated = part.name == "max" && is_float(total.type) ? sign_bit(total.type) : 0;  // see extrema.hpp
        differences.add(total.type, wrap(total.type, got ^ negated), wanted ^ negated, 0, name);
      }
      differences.report(where.name(), report_.issues);
    }
  }

  static void compare_sum(scalar type, double got, const check::careful_sum& wanted, comparison& differences,
                          const auto& name) {
    // A sum of zeros may have either sign.
    const auto rounded = [=](double sum) {
      return meaning(opcode::convert, type, scalar::f64, to_bits(sum + 0.0), 0, 0);
    };
    differences.add(type, rounded(got), rounded(wanted.total()),
                    slack_for_sum(type, wanted.magnitude, type == scalar::f32 ? 4e-6 : 1e-14), name);
  }

  bound_job work_;
  ir::table_view code_;
  std::optional<check::fault> fault_;
  std::uint64_t written_ = 0;
  std::vector<bits> results_;
  std::vector<check::careful_sum> sums_;  ///< by instruction
  std::vector<array_ref> outputs_;
};
}  // namespace weft::detail::validation::inline WEFT_BUILD
