// How a direct call waits for the queued work that is in its way.
#pragma once

#include <weft/core/array.hpp>

#include <atomic>
#include <span>

namespace weft::detail {
/// Null until work is first queued, so that other programs neither compile the scheduler nor call it.
WEFT_SHARED inline constinit std::atomic<void (*)(std::span<const array_ref>, bool)> pending_work_waiter = nullptr;

/// Null while no ring runs. It throws if the use of a buffer conflicts with a ring's.
WEFT_SHARED inline constinit std::atomic<void (*)(std::span<const array_ref>, bool)> lent_buffer_checker = nullptr;

WEFT_INLINE void check_not_lent(std::span<const array_ref> arrays, bool writes) {
  if (const auto checker = lent_buffer_checker.load(std::memory_order_acquire)) [[unlikely]]
    checker(arrays, writes);
}

/// Waits for the queued work that writes the buffers among `arrays` and, before they are written, for that which reads
/// them. Throws the failure of a writer, unless someone has been told of it.
WEFT_INLINE void await_pending(std::span<const array_ref> arrays, bool writes) {
  check_not_lent(arrays, writes);
  if (const auto waiter = pending_work_waiter.load(std::memory_order_acquire)) [[unlikely]]
    waiter(arrays, writes);
}

inline void await_pending(const array_ref& array, bool writes) { await_pending(std::span(&array, 1), writes); }
}  // namespace weft::detail
