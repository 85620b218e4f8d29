// The passes that a pipeline's operators make before its last, on one device. A rehearsal runs none of them, and notes
// what they would be.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/ir/operators.hpp>
#include <weft/runtime/feed.hpp>

#include <string>

namespace weft::detail {
/// The bytes that a table reads from its sources, and stores, for each row.
struct row_traffic {
  std::uint64_t read = 0, written = 0, operations = 0;

  row_traffic(ir::table_view code, std::span<const array_ref> arrays) {
    for (const ir::instruction& each : code) {
      if (each.op == opcode::column || (each.op == opcode::gather && !arrays[each.immediate].indexed))
        read += size_of(each.type);
      else if (each.op == opcode::store) written += size_of(each.type);
      else if (each.varies != ir::variation::uniform && each.op != opcode::result) ++operations;
    }
  }
};

struct rehearsal {
  /// A pass over `rows`: a table or, if there is none, the operator that `name` describes.
  struct step {
    const program* table;
    std::string name;
    std::uint64_t rows, read, written;
  };

  std::vector<step> steps;
  std::string text;
  std::size_t passes = 0;
  std::string_view hedge;                 ///< on the number of rows so far
  std::optional<std::uint64_t> streamed;  ///< the bytes that the next operator reads through its feed

  void note(std::string_view what, std::uint64_t read, std::uint64_t written, std::string_view from_now = {}) {
    const std::string_view before = hedge;
    if (hedge.empty() || from_now == "about ") hedge = from_now;
    text +=
        concat("pass ", ++passes, ": ", what, ", reads ", before, read, " bytes, writes ", hedge, written, " bytes\n");
  }
};

/// What an operator gives, as far as it is known before it runs.
struct forecast {
  std::string what;
  std::uint64_t rows;
  std::size_t columns;
  std::string_view hedge = {};
  unsigned element_size = sizeof(bits);
  std::uint64_t also_reads = 0;  ///< bytes, besides its input
};

class passes {
 public:
  explicit passes(placement target) : place(target) {
    // A set runs only work with no operators.
    if (accelerator* const found = target.target_accelerator(); target.form() == device_form::one)
      device_ = &found->query_operators();
  }

  /// `device` is given each operator too, if it is set.
  passes(placement target, rehearsal& notes, operators* device) : place(target), notes_(&notes), device_(device) {}

  const placement place;

  /// Where the pipeline's rows go, if its last operator may store them itself. That takes it before any other runs.
  destination* offer = nullptr;

  [[nodiscard]] bool runs_on_cpu() const { return notes_ == nullptr && device_ == nullptr; }
  [[nodiscard]] bool is_rehearsal() const { return notes_ != nullptr; }

  /// The feed's first `wanted` rows. If `is_streamed`, the CPU would take them as they are computed.
  [[nodiscard]] relation rows_of(const feed& source, std::uint64_t wanted = all_rows, bool is_streamed = false) const {
    if (notes_ == nullptr) return stored_rows(source, place, wanted);
    relation made{std::min(source.rows, wanted), {}};
    std::uint64_t untouched = 0;
    for (const ir::origin& each : source.columns) {
      made.columns.push_back(stand_in(size_of(each.type)));
      untouched += each.is_computed ? 0 : size_of(each.type);
    }
    if (source.what == nullptr) return made;
    const row_traffic row(source.what->code, source.arrays);
    const std::uint64_t read = row.read * (source.filters() ? source.rows : made.rows);
    notes_->steps.push_back(
        {source.what, {}, source.filters() ? source.rows : made.rows, read, row.written * made.rows});
    if (is_streamed && place.target_accelerator() == nullptr) notes_->streamed = read + untouched * made.rows;
    else
      notes_->note(concat(source.what->name, ", ", row.operations, " operations a row"), read, row.written * made.rows,
                   source.filters() ? "at most " : "");
    return made;
  }

  /// The first row that a table's one search finds; else the number of rows.
  [[nodiscard]] std::uint64_t search(const job& work, std::uint64_t assumed) const {
    if (notes_ != nullptr) {
      const std::uint64_t read = row_traffic(work.what.code, work.arrays).read * work.rows;
      notes_->steps.push_back({&work.what, {}, work.rows, read, 0});
      if (notes_->hedge.empty()) notes_->hedge = "at most ";
      notes_->note(work.what.name, read, 0);
      return assumed;
    }
    bits results[ir::most_results];
    execute(work, place, results);
    return std::min(results[ir::fault_position + 1], work.rows);
  }

  /// Runs an operator on this device. With no input, it gives no rows.
  [[nodiscard]] relation operate(const relation& input, const forecast& expected,
                                 const callback<relation(operators&)>& on_device,
                                 const callback<relation()>& on_cpu) const {
    if (notes_ != nullptr) {
      const std::uint64_t read =
          std::exchange(notes_->streamed, std::nullopt).value_or(bytes_of(input)) + expected.also_reads;
      const std::uint64_t written = expected.rows * expected.columns * expected.element_size;
      const std::uint64_t other_rows = expected.also_reads / sizeof(bits);
      notes_->steps.push_back({nullptr, expected.what, input.rows + other_rows, read, written});
      notes_->note(expected.what, read, written, expected.hedge);
      if (device_ != nullptr && input.rows != 0 && expected.rows != 0) on_device(*device_);
    } else if (input.rows != 0 && expected.rows != 0) {
      return device_ != nullptr ? on_device(*device_) : on_cpu();
    }
    relation made{notes_ != nullptr ? expected.rows : 0, {}};
    while (made.columns.size() < expected.columns)
      made.columns.push_back(notes_ != nullptr ? stand_in(expected.element_size)
                                               : borrowed_array(nullptr, 0, expected.element_size));
    return made;
  }

  /// For work that may need only the first rows of what comes before it. `prepare(wanted)` gives the number of those,
  /// and `decide(rows)` whether they were enough. If `prepare` faults, the rows before the fault are found and tried.
  static void until_decided(std::uint64_t wanted, const callback<std::uint64_t(std::uint64_t)>& prepare,
                            const callback<bool(std::uint64_t)>& decide) {
    const auto faults = [&](std::uint64_t rows) {
      try {
        return prepare(rows), false;
      } catch (const row_fault&) {
        return true;
      }
    };
    std::uint64_t rows = 0;
    try {
      rows = std::min(prepare(wanted), wanted);
    } catch (const row_fault&) {
      std::uint64_t sound = 0;
      while (wanted - sound > 1) {
        const std::uint64_t tried = sound + std::min(sound + 1, (wanted - sound) / 2);
        (faults(tried) ? wanted : sound) = tried;
      }
      if (!decide(std::min(prepare(sound), sound))) throw;
      return;
    }
    decide(rows);
  }

  /// Null for the CPU.
  [[nodiscard]] operators* device() const { return device_; }

  /// Where an operator stores a column of results: in `offered`, or else in a new array.
  [[nodiscard]] array_ref output(destination* offered, std::uint64_t rows, unsigned element_size) const {
    if (notes_ != nullptr) return stand_in(element_size);
    if (offered == nullptr) return allocate_array(rows, element_size, contents::any);
    offered->reserve(rows);
    return offered->arrays[0];
  }

  static std::uint64_t bytes_of(const relation& rows) {
    std::uint64_t bytes = 0;
    for (const array_ref& each : rows.columns) bytes += rows.rows * each.element_size;
    return bytes;
  }

 private:
  static array_ref stand_in(unsigned element_size) { return allocate_array(1, element_size); }

  rehearsal* notes_ = nullptr;
  operators* device_ = nullptr;
};
}  // namespace weft::detail
