// What a pipeline's plan says about itself.
#pragma once

#include <weft/codegen/source.hpp>
#include <weft/patterns/operators.hpp>
#include <weft/patterns/pipeline.hpp>
#include <weft/runtime/bound_job.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace weft::detail {
/// Keeps each kernel that it is given, once, and runs none.
class kernel_collector final : public patterns::workshop {
 public:
  explicit kernel_collector(patterns::machine device) : workshop(device, patterns::most_groups(device, 1)) {}

  std::vector<ir::kernel> kernels;

  void add(ir::kernel kernel) {
    const auto is_same = [&](const ir::kernel& other) { return other.code == kernel.code; };
    const auto is_namesake = [&](const ir::kernel& other) { return other.name == kernel.name; };
    if (std::any_of(kernels.begin(), kernels.end(), is_same)) return;
    if (std::any_of(kernels.begin(), kernels.end(), is_namesake)) kernel.name += concat("_", kernels.size());
    kernels.push_back(std::move(kernel));
  }

  array_ref allocate(std::uint64_t /*count*/, unsigned element_size) override {
    return allocate_array(1, element_size);
  }
  void launch(const ir::kernel& kernel, std::uint32_t /*groups*/,
              std::span<const patterns::binding> /*bindings*/) override {
    add(kernel);
  }
  bits read(const array_ref& /*array*/, std::uint64_t /*index*/, bits assumed) override { return assumed; }
};

/// Where an operator's kernels depend on the data, they are those for keys of any range.
inline std::string generate(const bound_job& work, dialect language) {
  kernel_collector all(patterns::machine::of(language));
  patterns::gpu_operators device(all);
  rehearsal notes;
  passes run(work.place, notes, &device);
  prepared(work, run);
  const auto add = [&](const program& what) {
    for (ir::kernel& each : patterns::kernels_for(what.code, what.name, what.mode, all.target))
      all.add(std::move(each));
  };
  for (const rehearsal::step& each : notes.steps)
    if (each.table != nullptr) add(*each.table);
  add(*work.what);
  return codegen::source(all.kernels, language);
}

inline std::string explanation(bound_job given) {
  std::string where = given.place.text();
  given.place = settled(given, given.outputs, false, &where);
  rehearsal notes;
  passes run(given.place, notes, nullptr);
  const bound_job work = prepared(given, run);
  const device target = work.place.target();
  notes.text.insert(0, concat(work.what->name, " of ", given.rows, " rows on ", where,
                              work.what->mode == ir::precision::fast ? ", with fast_math" : "", "\n"));
  if (work.stages.only_copies && work.can_offer(work.outputs)) return notes.text;

  const bool filters = work.what->count != nullptr;
  const bool is_short = std::any_of(work.outputs.begin(), work.outputs.end(),
                                    [&](const array_ref& each) { return each.size < work.rows; });
  if (filters && (is_short || device_access::accelerator_of(target) != nullptr))
    notes.text += concat("pass ", ++notes.passes, ": counts the rows that are kept\n");
  const row_traffic row(work.what->code, work.arrays);
  const bool may_halt = notes.hedge.empty() && ir::halting_position(work.what->code) != ir::fault_position;
  if (may_halt) notes.hedge = "at most ";
  notes.note(concat(row.operations, " operations a row"), row.read * work.rows, row.written * work.rows,
             filters ? "at most " : "");
  if (!work.stages.record_leaves.empty())
    notes.note("puts the fields in records", row.written * work.rows, row.written * work.rows);
  return notes.text;
}
}  // namespace weft::detail
