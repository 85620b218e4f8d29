// Runs a job on a device, and raises its faults.
#pragma once

#include <weft/runtime/host_frame.hpp>
#include <weft/runtime/pending.hpp>
#include <weft/runtime/placement.hpp>

#include <cstdint>

namespace weft::detail {
inline void raise_fault(const job& work, const bits* results) {
  if (work.what.raise_fault != nullptr) work.what.raise_fault(work, results);
}

/// Runs a job that stores nothing, for a caller that holds an `ieee_mode`.
WEFT_OUTLINE inline void execute(const job& work, placement place, bits* results) {
  await_pending(work.arrays, false);
  if (accelerator* const target = place.target_accelerator()) target->run(work, results);
  else work.what.run(host_frame(work), results);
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
  accelerator* const target = place.target_accelerator();
  const bool in_place = check_overlaps(work);
  const ieee_mode mode;
  bits results[ir::most_results];
  const std::uint64_t rows = target != nullptr ? target->run(work, results) : store_on_cpu(work, in_place, results);
  raise_fault(work, results);
  return rows;
}
}  // namespace weft::detail
