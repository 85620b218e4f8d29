// Runs a job on a device, and raises its faults.
#pragma once

#include <weft/runtime/host_frame.hpp>
#include <weft/runtime/pending.hpp>
#include <weft/runtime/traced_call.hpp>

#include <cstdint>
#include <optional>

namespace weft::detail {
inline void raise_fault(const job& work, const bits* results) {
  if (work.what.raise_fault != nullptr) work.what.raise_fault(work, results);
}

/// Whether the automatic choice is the CPU, with no need to ask the model.
WEFT_INLINE bool is_small(const job& work, bool by_home = false) {
  return work.rows <= work.what.few_rows && are_on_host(work.arrays, by_home) &&
         (work.output == nullptr || are_on_host(work.output->arrays, by_home));
}

WEFT_INLINE bool stays_on_cpu(const job& work, const accelerator* target) {
  return target == nullptr || (target == &automatic && is_small(work));
}

/// Gives the rows stored, or nothing if the CPU is to run the job. That is also so if a device that weft chose fails,
/// unless it may have changed an input.
WEFT_OUTLINE inline std::optional<std::uint64_t> run_elsewhere(const job& work, accelerator& target, bool in_place,
                                                               bits* results) {
  if (&target != &automatic) return target.run(work, results);
  accelerator* const chosen = answer_to({target}, false, work);
  if (chosen == nullptr) return std::nullopt;
  try {
    return chosen->run(work, results);
  } catch (const no_room&) {
    return std::nullopt;
  } catch (const error&) {
    if (in_place) throw;
    return std::nullopt;
  }
}

/// Runs a job that stores nothing, for a caller that holds an `ieee_mode`.
WEFT_OUTLINE inline void execute(const job& work, placement place, bits* results) {
  await_pending(work.arrays, false);
  const traced_call traced(work.what.name, place);
  accelerator* const target = place.target_accelerator();
  if (stays_on_cpu(work, target) || !run_elsewhere(work, *target, false, results))
    work.what.run(host_frame(work), results);
  raise_fault(work, results);
}

inline bool overlap(const array_ref& a, const array_ref& b) {
  const auto start = [](const array_ref& array) { return reinterpret_cast<std::uintptr_t>(array.data); };
  return a.size != 0 && b.size != 0 && start(a) < start(b) + b.bytes() && start(b) < start(a) + a.bytes();
}

/// Refuses every overlap but an output that replaces an input row by row, and tells whether there is such a one.
inline bool check_overlaps(const job& work, bool moves_rows = false) {
  const auto outputs = work.output->arrays;
  bool in_place = false;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      if (overlap(outputs[i], outputs[j])) fail("outputs ", j, " and ", i, " overlap");
    for (const array_ref& input : work.arrays) {
      if (!overlap(outputs[i], input)) continue;
      if (input.indexed) fail("output ", i, " overlaps an array that is read through weft::view");
      if (work.what.count != nullptr || moves_rows)
        fail("output ", i, " overlaps an input of a pipeline that drops rows or moves them");
      if (input.data != outputs[i].data || input.element_size != outputs[i].element_size)
        fail("output ", i, ", of ", outputs[i].size, " elements, overlaps an input of ", input.size,
             " without being the same storage");
      in_place = true;
    }
  }
  return in_place;
}

inline std::uint64_t store_on_cpu(const job& work, bool in_place, bits* results) {
  cpu::settings();  // a bad one must throw before an output's copy on a device is given up
  host_frame frame(work);
  destination& output = *work.output;
  std::uint64_t rows = work.rows;
  bool rows_are_known = work.what.count == nullptr;
  if (!rows_are_known && !output.holds(rows)) {
    work.what.count(frame, results);
    raise_fault(work, results);
    rows = results[1];
    rows_are_known = true;
  }
  output.reserve(rows);

  void* outputs[ir::most_outputs];
  for (std::size_t i = 0; i < output.arrays.size(); ++i)
    outputs[i] = writable(output.arrays[i], rows_are_known && work.first == 0 ? rows : 0);
  frame.outputs = outputs;
  frame.sink = output.sink.take != nullptr ? &output.sink : nullptr;
  frame.in_place = in_place;
  return work.what.run(frame, results);
}

/// Runs a job that stores rows, and gives their number.
WEFT_OUTLINE inline std::uint64_t store(const job& work, placement place) {
  await_pending(work.arrays, false);
  await_pending(work.output->arrays, true);
  const traced_call traced(work.what.name, place);
  accelerator* const target = place.target_accelerator();
  const bool in_place = check_overlaps(work);
  const ieee_mode mode;
  bits results[ir::most_results];
  std::optional<std::uint64_t> rows;
  if (!stays_on_cpu(work, target)) rows = run_elsewhere(work, *target, in_place, results);
  if (!rows) rows = store_on_cpu(work, in_place, results);
  raise_fault(work, results);
  return *rows;
}
}  // namespace weft::detail
