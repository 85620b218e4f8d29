#pragma once

#include <weft/core/scalar.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail::ir {
/// Takes a table's stored rows in order, a batch at a time, in place of output arrays. It must not throw.
struct drain {
  void (*take)(void* state, void* const* columns, std::size_t rows) = nullptr;
  void* state = nullptr;
};

/// What one run of a table works on, in host memory.
struct frame {
  std::uint64_t rows = 0;
  const bits* scalars = nullptr;
  const void* const* arrays = nullptr;  ///< element 0 of each can be read, even if the array is empty
  void* const* outputs = nullptr;       ///< with room for every row that is kept
  const drain* sink = nullptr;          ///< if set, there are no outputs
  bool in_place = false;                ///< an output is also an input
  std::uint64_t first = 0;              ///< the rows before it are left out; a filter still stores from place 0
  bool streams = false;  ///< these rows are few, but a part of so many that their stores should bypass the cache
};
}  // namespace weft::detail::ir
