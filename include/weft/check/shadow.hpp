// Remembers who touched each scalar of some memory, and finds the accesses that race.
#pragma once

#include <weft/check/ordering.hpp>

#include <algorithm>
#include <forward_list>
#include <optional>
#include <vector>

namespace weft::detail::check {
struct access {
  enum kind : std::uint8_t { read, write, atomic_read, atomic_write };

  bits thread = 0;
  bits time = 0;
  kind what = read;
  bool group_scope = false;  ///< it is atomic only for the threads of its group

  [[nodiscard]] constexpr bool writes() const { return what == write || what == atomic_write; }
  [[nodiscard]] constexpr bool is_atomic() const { return what >= atomic_read; }

  /// Whether the two race, unless something orders them.
  [[nodiscard]] constexpr bool conflicts_with(const access& other) const {
    if (!writes() && !other.writes()) return false;
    if (!is_atomic() || !other.is_atomic()) return true;
    return (group_scope || other.group_scope) && group_of(thread) != group_of(other.thread);
  }
};

class shadow {
 public:
  [[nodiscard]] bool is_set(std::size_t cell) const {
    return cell < cells_.size() &&
           std::any_of(cells_[cell].begin(), cells_[cell].end(), [](const access& each) { return each.writes(); });
  }

  /// Notes an access by `own`, and gives an earlier one that it races with.
  std::optional<access> touch(std::size_t cell, const access& next, const viewpoint& own, const ordering& order) {
    if (cell >= cells_.size()) cells_.resize(cell + 1);
    std::forward_list<access>& earlier = cells_[cell];
    const auto is_ordered = [&](const access& each) { return order.precedes(each.thread, each.time, own); };
    std::optional<access> rival;
    for (const access& each : earlier)
      if (each.conflicts_with(next) && !is_ordered(each)) rival = each;

    const auto is_alike = [&](const access& each) {
      return each.what == next.what && each.group_scope == next.group_scope;
    };
    earlier.remove_if(
        [&](const access& each) { return next.what == access::write || (is_alike(each) && is_ordered(each)); });
    if (std::count_if(earlier.begin(), earlier.end(), is_alike) < most_alike) earlier.push_front(next);
    else *std::find_if(earlier.begin(), earlier.end(), is_alike) = next;
    return rival;
  }

 private:
  /// Of unordered accesses of one kind, the first few and the last are kept. Threads run in order, so whatever barrier
  /// leaves some access unordered leaves one of these.
  static constexpr int most_alike = 4;

  std::vector<std::forward_list<access>> cells_;  ///< the newest first
};
}  // namespace weft::detail::check
