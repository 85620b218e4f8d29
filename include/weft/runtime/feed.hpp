// An operator's first pass: the stages before it, fused, which give its keys and inputs.
#pragma once

#include <weft/core/relation.hpp>
#include <weft/ir/passes/forwarding.hpp>
#include <weft/runtime/destinations.hpp>
#include <weft/runtime/execute.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail {
namespace cpu {
struct loop;
}

struct feed {
  const program* what;  ///< null if every column is one of `arrays`
  const cpu::loop* loop;
  std::span<const ir::origin> columns;
  std::uint64_t rows;
  std::span<const bits> scalars;
  std::span<const array_ref> arrays;

  [[nodiscard]] bool filters() const { return what != nullptr && what->count != nullptr; }
};

/// Runs `what`, which is the feed's program or one like it, over its first `rows` rows.
inline relation stored_rows(const feed& source, const program* what, std::uint64_t rows, placement place) {
  constexpr std::uint64_t most_spare_rows = 1 << 26;  // untouched memory costs nothing, but the system counts it
  std::vector<array_ref> outputs;
  for (const ir::origin& each : source.columns)
    if (each.is_computed) outputs.push_back(borrowed_array(nullptr, 0, size_of(each.type)));
  new_arrays fresh(outputs);
  given_arrays roomy(outputs);
  const bool skips_counting = source.filters() && rows <= most_spare_rows && place.target_accelerator() == nullptr;
  if (skips_counting) fresh.reserve(rows);
  destination& output = skips_counting ? static_cast<destination&>(roomy) : fresh;

  relation made{what != nullptr ? store({*what, rows, source.scalars, source.arrays, &output}, place) : rows, {}};
  for (const ir::origin& each : source.columns)
    made.columns.push_back(each.is_computed ? outputs[each.index] : source.arrays[each.index]);
  return made;
}

/// The feed's first `wanted` rows, or all if it has fewer. A filter runs over ever longer starts of its input until it
/// has them, and a row after the last of them cannot fault.
WEFT_OUTLINE inline relation stored_rows(const feed& source, placement place, std::uint64_t wanted = all_rows) {
  if (!source.filters()) return stored_rows(source, source.what, std::min(source.rows, wanted), place);
  if (wanted >= source.rows) return stored_rows(source, source.what, source.rows, place);

  struct faulty_row {
    std::uint64_t row;
  };
  program quiet = *source.what;
  quiet.raise_fault = [](const job&, const bits* results) {
    if (results[ir::fault_position] != ir::no_row) throw faulty_row{results[ir::fault_position]};
  };
  std::uint64_t sound = source.rows;
  for (std::uint64_t rows = std::max<std::uint64_t>(wanted, 4096);;) {
    rows = std::min(rows, sound);
    try {
      relation found = stored_rows(source, &quiet, rows, place);
      found.rows = std::min(found.rows, wanted);
      if (found.rows == wanted || rows == source.rows) return found;
      if (rows == sound) return stored_rows(source, source.what, sound + 1, place);  // which throws
      rows = rows > sound / 4 ? sound : 4 * rows;
    } catch (const faulty_row& fault) {
      sound = fault.row;
    }
  }
}
}  // namespace weft::detail
