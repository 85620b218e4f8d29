// A job that keeps its own arguments, and the passes before it that fill some of them.
#pragma once

#include <weft/runtime/passes.hpp>

#include <algorithm>
#include <new>
#include <vector>

namespace weft::detail {
/// One of the user's aggregates, which takes the next `results` of its table.
struct aggregate_part {
  std::string_view name;
  std::size_t results;
};

/// What a pipeline does besides running its last table.
struct staging {
  /// Makes the earlier passes, fills their arguments and gives the last one's rows. Null if there are none.
  std::uint64_t (*prepare)(passes& run, bits* scalars, array_ref* arrays, std::uint64_t rows,
                           std::uint64_t wanted) = nullptr;
  bool moves_rows = false;
  bool only_copies = false;                        ///< the last table stores the last operator's one column as it is
  bool sorts_columns = false;                      ///< it stores the columns of a sort, which the CPU can move itself
  std::span<const leaf_place> record_leaves = {};  ///< where each stored column goes, if an output holds records
};

struct bound_job {
  const program* what;
  std::uint64_t rows;
  std::vector<bits> scalars;
  std::vector<array_ref> arrays;
  std::vector<array_ref> outputs;
  placement place;
  ir::table_view recorded;  ///< with its checks
  std::span<const aggregate_part> aggregates;
  staging stages = {};

  [[nodiscard]] job view(destination* output = nullptr) const { return {*what, rows, scalars, arrays, output}; }

  /// Whether the last operator can store its rows in `output`, in place of the last table.
  [[nodiscard]] bool can_offer(std::span<const array_ref> output) const {
    if (stages.sorts_columns) return !output.empty() && place.target_accelerator() == nullptr;
    return stages.only_copies && output.size() == 1 &&
           (place.target_accelerator() == nullptr || output[0].backing != nullptr || output[0].data == nullptr);
  }
};

/// Whether the automatic choice for work with earlier passes is the CPU. To weigh such work takes a rehearsal, which
/// would be a good part of the time of fewer rows than these.
inline bool is_small(const bound_job& work, std::span<const array_ref> outputs, bool by_home) {
  constexpr std::uint64_t few_rows = 1 << 16;
  const auto is_short = [](const array_ref& each) { return each.size <= few_rows; };
  return work.rows <= few_rows && std::all_of(work.arrays.begin(), work.arrays.end(), is_short) &&
         are_on_host(work.arrays, by_home) && are_on_host(outputs, by_home);
}

/// Where all the passes of `work` run: one device, or a set that splits it. It stores in `outputs`, or in no array.
WEFT_OUTLINE inline placement settled(const bound_job& work, std::span<const array_ref> outputs, bool by_home = false,
                                      std::string* answer = nullptr) {
  if (!work.place.is_open()) return work.place;
  const question asked{*work.place.target_accelerator(), by_home, answer};
  if (work.stages.prepare != nullptr)
    return placement(answer_to(asked, is_small(work, outputs, by_home), work, outputs));
  given_arrays output(work.stages.record_leaves.empty() ? outputs : outputs.first(0));
  const job last = work.view(ir::contains(work.what->code, opcode::store) ? &output : nullptr);
  return placement(answer_to(asked, is_small(last, by_home), last));
}

/// The device that the automatic one chooses for `work`; any other placement as it is.
inline placement decided(const bound_job& work, bool by_home) {
  return work.place.form() == device_form::automatic ? settled(work, work.outputs, by_home) : work.place;
}

/// Calls `run` with `work` settled. What an operator needs is known only once it has run, so if a device that weft
/// chose fails, the CPU starts again, unless an input may have changed.
inline auto run_settled(bound_job work, std::span<const array_ref> outputs, bool in_place, const auto& run) {
  await_pending(work.arrays, false);
  const bool is_automatic = work.place.form() == device_form::automatic;
  work.place = settled(work, outputs);
  if (is_automatic && !in_place && work.place.form() != device_form::cpu) {
    try {
      return run(work);
    } catch (const row_fault&) {
      throw;
    } catch (const error&) {
      work.place = placement(nullptr);
    }
  }
  return run(std::move(work));
}

/// Gives each host range a place on the device that lasts from one pass to the next.
inline void keep_on_device(std::span<array_ref> arrays) {
  struct lodger {
    share owner;
    storage copies;
    explicit lodger(const array_ref& range) : owner(range.owner), copies(range) {}
  };
  for (array_ref& each : arrays) {
    if (each.backing != nullptr || each.size == 0) continue;
    share owner;
    storage& copies = owner.emplace<lodger>(each).copies;
    for (array_ref& twin : arrays)
      if (twin.backing == nullptr && twin.data == each.data && twin.bytes() == each.bytes())
        twin.backing = &copies, twin.owner = owner;
  }
}

/// `work` with only its last table left to run.
inline bound_job prepared(bound_job work, passes& run, std::uint64_t wanted = all_rows) {
  if (work.stages.prepare == nullptr) return work;
  if (!run.is_rehearsal()) await_pending(work.arrays, false);
  if (!run.runs_on_cpu()) keep_on_device(work.arrays);
  const ieee_mode mode;
  try {
    work.rows =
        std::exchange(work.stages.prepare, nullptr)(run, work.scalars.data(), work.arrays.data(), work.rows, wanted);
  } catch (const std::bad_alloc&) {
    fail("out of memory on the host, in the passes before this ", work.what->name);
  }
  return work;
}

inline bound_job prepared(bound_job work) {
  if (work.stages.prepare == nullptr) return work;
  work.place = settled(work, work.outputs);
  passes run(work.place);
  return prepared(std::move(work), run);
}

inline void execute_settled(const bound_job& work, bits* results) {
  const std::size_t halting = ir::halting_position(work.what->code);
  if (halting == ir::fault_position) return execute(prepared(work).view(), work.place, results);
  bound_job last;
  passes run(work.place);
  passes::until_decided(
      all_rows, [&](std::uint64_t wanted) { return (last = prepared(work, run, wanted)).rows; },
      [&](std::uint64_t rows) {
        last.rows = rows;
        execute(last.view(), work.place, results);
        return results[halting] != ir::no_row;
      });
}

/// Runs all the passes of a job that stores nothing, for a caller that holds an `ieee_mode`.
WEFT_OUTLINE inline void execute(const bound_job& work, bits* results) {
  const traced_call traced(work.what->name, work.place);
  if (!work.place.is_open()) return execute_settled(work, results);
  run_settled(work, {}, false, [=](const bound_job& placed) { execute_settled(placed, results); });
}

/// Copies each of `leaves` to its place in the elements of an output. Other bytes of those are left as they are.
inline void interleave(const relation& leaves, std::span<const leaf_place> places, std::span<const array_ref> outputs,
                       accelerator* device) {
  // The leaves are on the host if they were streamed, and so must be an output that the device has no room for.
  const auto suits_device = [&](const array_ref& column, storage& output) {
    const driver& own = *device->own_driver();
    return column.backing->has_room_on(own) &&
           (output.has_room_on(own) ||
            output.bytes() <= std::min<std::uint64_t>(free_bytes_of(own), own.facts().largest_allocation));
  };
  for (std::size_t i = 0; i < places.size() && leaves.rows != 0; ++i) {
    const array_ref &column = leaves.columns[i], &output = outputs[places[i].column];
    if (device != nullptr && output.backing != nullptr && suits_device(column, *output.backing)) {
      device->query_operators().interleave(column, leaves.rows, places[i], output);
      continue;
    }
    column.backing->to_host();
    char* const first = static_cast<char*>(writable(output, 0)) + places[i].offset;
    with_size(column.element_size, [=, rows = leaves.rows, from = static_cast<const char*>(column.data),
                                    stride = output.element_size](auto zero) {
      for (std::uint64_t row = 0; row < rows; ++row)
        std::memcpy(first + row * stride, from + row * sizeof(zero), sizeof(zero));
    });
  }
}

WEFT_OUTLINE inline std::uint64_t store_settled(bound_job work, destination& output) {
  passes run(work.place);
  if (work.stages.sorts_columns && output.sink.take != nullptr && run.runs_on_cpu()) {
    std::vector<array_ref> columns;
    for (const ir::instruction& each : work.what->code)
      if (each.op == opcode::store) columns.push_back(borrowed_array(nullptr, 0, size_of(each.type)));
    new_arrays sorted(columns);
    const std::uint64_t rows = store_settled(std::move(work), sorted);
    void* starts[ir::most_outputs];
    for (std::size_t i = 0; i < columns.size(); ++i) starts[i] = const_cast<void*>(columns[i].data);
    output.reserve(rows);
    output.sink.take(output.sink.state, starts, rows);
    return rows;
  }
  const bool is_offered = work.can_offer(output.arrays);
  if (is_offered) run.offer = &output;
  work = prepared(std::move(work), run);
  const std::span<const leaf_place> places = work.stages.record_leaves;
  if (!is_offered && (places.empty() || output.sink.take != nullptr)) return store(work.view(&output), work.place);

  accelerator* const device = work.place.is_open() ? nullptr : work.place.target_accelerator();
  if (!is_offered) {
    relation leaves;
    for (const leaf_place& each : places) leaves.columns.push_back(borrowed_array(nullptr, 0, size_of(each.type)));
    new_arrays apart(leaves.columns);
    work.rows = leaves.rows = store(work.view(&apart), work.place);
    output.reserve(leaves.rows);
    interleave(leaves, places, output.arrays, device);
  }
  if (device != nullptr) device->wait();
  return work.rows;
}

/// Runs all the passes of a job that stores rows, and gives their number.
WEFT_OUTLINE inline std::uint64_t store(bound_job work, destination& output) {
  const bool in_place = check_overlaps(work.view(&output), work.stages.moves_rows);
  await_pending(output.arrays, true);
  const traced_call traced(work.what->name, work.place);
  return run_settled(std::move(work), output.arrays, in_place,
                     [&](bound_job placed) { return store_settled(std::move(placed), output); });
}
}  // namespace weft::detail
