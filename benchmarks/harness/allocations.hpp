#pragma once

#include <concepts>
#include <cstddef>

namespace bench {
struct allocations {
  std::size_t calls = 0, bytes = 0;
};

/// All that any thread has asked of `operator new` so far.
allocations allocated();

allocations allocated_by(std::invocable auto&& action) {
  const allocations before = allocated();
  action();
  const allocations after = allocated();
  return {after.calls - before.calls, after.bytes - before.bytes};
}
}  // namespace bench
