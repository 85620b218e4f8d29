#pragma once

#include <weft/ir/passes/combining.hpp>
#include <weft/runtime/job.hpp>
#include <weft/runtime/storage.hpp>

namespace weft::detail {
/// A job's inputs as the host's code takes them.
class host_frame : public ir::frame {
 public:
  struct for_merging {};

  /// Fetches every input that a device has changed.
  explicit host_frame(const job& work) : ir::frame{work.rows, work.scalars.data(), arrays_} {
    first = work.first;
    for (std::size_t i = 0; i < work.arrays.size(); ++i) fetch(work, i);
  }

  /// Has only the arrays that a fold's combining function indexes.
  host_frame(const job& work, for_merging /*tag*/) : ir::frame{work.rows, work.scalars.data(), arrays_} {
    const ir::table_view code = work.what.code;
    for (std::size_t i = 0; i < work.arrays.size(); ++i) arrays_[i] = &nothing;
    for (const ir::instruction& each : code) {
      if (each.op != opcode::fold) continue;
      for (const ir::id step : ir::combining_steps(code, each.operands[1]))
        if (code[step].op == opcode::gather) fetch(work, code[step].immediate);
    }
  }

  host_frame(const host_frame&) = delete;
  host_frame& operator=(const host_frame&) = delete;

 private:
  static constexpr bits nothing = 0;

  void fetch(const job& work, std::size_t index) {
    const array_ref& array = work.arrays[index];
    if (array.backing != nullptr) array.backing->to_host();
    arrays_[index] = array.size == 0 ? &nothing : array.data;
  }

  const void* arrays_[ir::most_arrays];
};
}  // namespace weft::detail
