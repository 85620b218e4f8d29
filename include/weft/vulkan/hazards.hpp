// Decides where a sequence of commands needs barriers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::detail::vulkan {
/// Some bytes that a command uses, by their device address.
struct access {
  std::uint64_t address, bytes;
  bool writes;

  [[nodiscard]] bool conflicts_with(const access& other) const {
    return (writes || other.writes) && address < other.address + other.bytes && other.address < address + bytes;
  }

  friend bool operator==(const access&, const access&) = default;
};

/// What the commands since the last barrier use. They may all run at once.
class hazards {
 public:
  /// Adds a command, and tells whether a barrier must come before it.
  bool need_barrier(std::span<const access> next) {
    const bool is_needed = std::any_of(open_.begin(), open_.end(), [&](const access& earlier) {
      return std::any_of(next.begin(), next.end(), [&](const access& each) { return each.conflicts_with(earlier); });
    });
    if (is_needed) clear();
    open_.insert(open_.end(), next.begin(), next.end());
    return is_needed;
  }

  [[nodiscard]] bool is_empty() const { return open_.empty(); }
  void clear() { open_.clear(); }

 private:
  std::vector<access> open_;
};
}  // namespace weft::detail::vulkan
