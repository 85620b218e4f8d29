#pragma once

#include <weft/codegen/source.hpp>
#include <weft/patterns/pipeline.hpp>
#include <weft/runtime/job.hpp>
#include <weft/runtime/placement.hpp>

#include <string>
#include <utility>
#include <vector>

namespace weft {
namespace detail {
/// One of the user's aggregates, which takes the next `results` of its table.
struct aggregate_part {
  std::string_view name;
  std::size_t results;
};

/// A job that keeps its own arguments.
struct bound_job {
  const program* what;
  std::uint64_t rows;
  std::vector<bits> scalars;
  std::vector<array_ref> arrays;
  std::vector<array_ref> outputs;
  placement place;
  ir::table_view recorded;  ///< with its checks
  std::span<const aggregate_part> aggregates;

  [[nodiscard]] job view() const { return {*what, rows, scalars, arrays}; }
};

struct bound_launch;
struct plan_access;

inline std::string generate(const bound_job& work, dialect language) {
  const program& what = *work.what;
  return codegen::source(patterns::kernels_for(what.code, what.name, what.mode, patterns::machine::of(language)),
                         language);
}

inline std::string explanation(const bound_job& work) {
  const ir::table_view code = work.what->code;
  std::uint64_t read = 0, written = 0, operations = 0;
  for (const ir::instruction& each : code) {
    if (each.op == opcode::column) read += size_of(each.type);
    else if (each.op == opcode::store) written += size_of(each.type);
    else if (each.varies != ir::variation::uniform && each.op != opcode::result) ++operations;
  }
  const device target = work.place.target();
  std::string text = concat(work.what->name, " of ", work.rows, " rows on ", target.name(),
                            work.place.is_given() ? ", as placed" : ", the default device",
                            work.what->mode == ir::precision::fast ? ", with fast_math" : "", "\n");
  const bool filters = work.what->count != nullptr;
  const bool is_short = std::any_of(work.outputs.begin(), work.outputs.end(),
                                    [&](const array_ref& each) { return each.size < work.rows; });
  const bool counts_first = filters && (is_short || device_access::accelerator_of(target) != nullptr);
  if (counts_first) text += "pass 1: counts the rows that are kept\n";
  const std::string_view at_most = ir::halting_position(code) != ir::fault_position ? "at most " : "";
  return text + concat("pass ", counts_first ? 2 : 1, ": ", operations, " operations a row, reads ", at_most,
                       read * work.rows, " bytes, writes ", filters ? "at most " : "", written * work.rows, " bytes\n");
}
}  // namespace detail

/// Work that is bound to its arguments but has not run. It shares buffers and owned ranges, and borrows the rest.
template <class Result>
class [[nodiscard]] plan {
  using bound = std::conditional_t<std::is_void_v<Result>, detail::bound_launch, detail::bound_job>;

 public:
  using result_type = Result;

  /// Made by `pipeline.plan(...)` and `kernel.plan(...)`.
  plan(bound work, Result (*runner)(const bound&)) : work_(std::move(work)), runner_(runner) {}

  /// Runs on the data as it is now, and waits. Throws as the terminal or the call would.
  Result run() const { return runner_(work_); }  // NOLINT(modernize-use-nodiscard): it may be run for its stores

  /// The kernels for a GPU, as one translation unit. It needs no device or toolkit.
  [[nodiscard]] std::string source(dialect language) const { return generate(work_, language); }

  /// Where it would run, and the passes that it would make, for people to read.
  [[nodiscard]] std::string explain() const { return explanation(work_); }

 private:
  friend detail::plan_access;

  bound work_;
  Result (*runner_)(const bound&);
};

struct detail::plan_access {
  static const auto& work_of(const auto& plan) { return plan.work_; }
};
}  // namespace weft
