#pragma once

#include <weft/host/monoid.hpp>
#include <weft/host/stream.hpp>

namespace weft::detail::host::inline WEFT_BUILD {
/// As `operators::window`, for the `inputs` that `source` has given.
inline relation window(const feed& source, const relation& inputs, std::uint64_t length, const monoid_loops& loops) {
  const stream rows(source);
  monoid_context context{rows.sources()};
  relation windows = new_relation(inputs.rows - length + 1, loops.words);
  const std::vector<const void*> columns = columns_of<const void>(inputs);
  const std::vector<bits*> outputs = columns_of(windows);
  const pieces blocks{(windows.rows - 1) / length + 1, pieces::for_threads(inputs.rows).count};
  in_parallel(blocks.count, inputs.rows, [&](std::size_t piece) {
    loops.window(context, columns.data(), length, blocks.start(piece) * length,
                 std::min(blocks.start(piece + 1) * length, windows.rows), outputs.data());
  });
  context.raise_fault();
  return windows;
}
}  // namespace weft::detail::host::inline WEFT_BUILD
