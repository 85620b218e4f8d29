// What the harness needs of weft, apart so that the rest of it does not include the library.
#pragma once

#include <optional>
#include <string>

namespace bench {
/// The hardware behind "cpu", "opencl", "cuda" or "vulkan"; empty if weft has no such device here.
std::optional<std::string> describe(const std::string& device);

struct threading {
  unsigned threads;  ///< 0 means all
  bool forced;       ///< at any size, not only where weft expects threads to pay
};
inline constexpr threading one_thread{1, false}, two_threads{2, false}, two_threads_forced{2, true},
    all_threads{0, false};

/// Applies to weft's later work on the CPU.
void use(threading mode);

/// How many threads weft may use now.
unsigned thread_count();
}  // namespace bench
