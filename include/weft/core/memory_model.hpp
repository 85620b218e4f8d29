// The choices that atomics and fences take.
#pragma once

#include <cstdint>

namespace weft {
/// How an atomic orders the thread's other accesses, as in C++.
enum class memory_order : std::uint8_t { relaxed, acquire, release, acq_rel, seq_cst };

/// The threads that an atomic or a fence deals with: those of its group, of its device, or of the host too.
enum class memory_scope : std::uint8_t { group, device, system };
}  // namespace weft
