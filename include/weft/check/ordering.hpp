// Which of a launch's accesses happen before which, through barriers, and through fences around atomics.
//
// A vector clock with a place for each thread would make a lock cost the square of the threads. So each atomic variable
// numbers the releases made through it, and a clock has a place only for each such variable.
#pragma once

#include <weft/check/grouping.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace weft::detail::check {
/// The sets of threads that can order their accesses together: one by a fence, and the others by a barrier.
enum circle : std::uint8_t { own_thread, own_sub_group, own_group };

/// All that a thread knows to have happened.
struct past {
  std::array<bits, 3> before{};        ///< by circle: the time before which it knows all that the circle did
  std::map<bits, bits> releases = {};  ///< by series, how many

  void learn(const past& other) {
    for (const auto& [series, count] : other.releases) releases[series] = std::max(releases[series], count);
  }

  [[nodiscard]] bool has(bits series, bits count) const {
    const auto found = releases.find(series);
    return found != releases.end() && found->second >= count;
  }
};

/// One thread's part. Each pair is for the scope of the group, and for that of the device.
struct viewpoint {
  bits thread = 0;
  past known = {};
  std::array<past, 2> seen{};     ///< through atomics, and known after the next fence
  std::array<past, 2> offered{};  ///< as of the last fence, to whoever sees a later atomic
  bool has_unfenced_store = false;
};

class ordering {
 public:
  explicit ordering(ir::table_view code)
      : has_group_fence_(std::any_of(code.begin(), code.end(), [](const ir::instruction& each) {
          return each.op == opcode::fence && each.immediate == to_bits(memory_scope::group);
        })) {}

  [[nodiscard]] bits now() const { return now_; }

  /// Whether what `thread` did at `time` happens before what `observer` does next.
  [[nodiscard]] bool precedes(bits thread, bits time, const viewpoint& observer) const {
    if (thread == observer.thread) return true;
    for (const circle each : {own_group, own_sub_group, own_thread}) {
      const bits name = name_of(each, thread);
      if (name == name_of(each, observer.thread) && time < observer.known.before[each]) return true;
      const auto [first, last] = releases_.equal_range(name);
      for (auto made = first; made != last; ++made)
        if (time < made->second.before && observer.known.has(made->second.series, made->second.count)) return true;
    }
    return false;
  }

  /// Every back end makes a fence both acquire and release.
  void fence(viewpoint& own, memory_scope scope) {
    const std::size_t scopes = scope == memory_scope::group ? 1 : 2;
    own.known.before[own_thread] = ++now_;
    for (std::size_t k = 0; k < scopes; ++k) own.known.learn(own.seen[k]);
    for (std::size_t k = 0; k < scopes; ++k) own.offered[k] = own.known;
    if (scopes == 2) own.has_unfenced_store = false;
  }

  /// A fence on the other side of the barrier serves an atomic of any of the threads.
  void barrier(std::span<viewpoint> threads, circle which) {
    viewpoint all;
    bool fenced = false;
    for (const viewpoint& each : threads) {
      all.known.learn(each.known);
      for (std::size_t k = 0; k < 2; ++k) all.seen[k].learn(each.seen[k]);
      all.has_unfenced_store |= each.has_unfenced_store;
      fenced |= each.offered[1].before[own_thread] != 0;
    }
    ++now_;
    for (viewpoint& each : threads) {
      each.known.releases = all.known.releases;
      each.known.before[own_sub_group] = each.known.before[which] = now_;
      each.seen = all.seen;
      if (fenced && !all.has_unfenced_store) each.offered[0] = each.offered[1] = each.known;
    }
  }

  /// An atomic reads the variable at `address`, and the thread acts on the value.
  void observe(viewpoint& own, bits address, memory_scope scope) {
    for (std::size_t k = 0; k < (scope == memory_scope::group ? 1 : 2); ++k)
      if (const auto found = variables_.find(key_of(own, address, k)); found != variables_.end())
        own.seen[k].learn(found->second.carried);
  }

  /// An atomic changes it. A store, unlike an update, does not pass on what others released.
  void release(const viewpoint& own, bits address, memory_scope scope, bool is_store) {
    if (scope != memory_scope::group) release(own, own.offered[1], key_of(own, address, 1), is_store);
    if (scope == memory_scope::group || has_group_fence_)
      release(own, own.offered[0], key_of(own, address, 0), is_store);
  }

 private:
  using key = std::pair<bits, bits>;

  struct variable {
    bits series = 0;
    past carried;
  };

  /// Whoever knows `count` releases of `series` knows what a circle did before a time.
  struct release_made {
    bits before, series, count;
  };

  static constexpr bits name_of(circle which, bits thread) {
    constexpr bits sizes[] = {1, ir::sub_group_size, ir::largest_group};
    return thread / sizes[which] * std::size(sizes) + which;
  }

  static constexpr key key_of(const viewpoint& own, bits address, std::size_t scope) {
    return {address, scope == 0 ? group_of(own.thread) : ~bits{0}};
  }

  void release(const viewpoint& own, const past& offered, key where, bool is_store) {
    if (offered.before == past{}.before) {
      if (is_store) variables_.erase(where);
      return;
    }
    auto& [series, carried] = variables_[where];
    if (series == 0 || (is_store && !offered.has(series, carried.releases[series]))) series = ++last_series_;
    if (is_store) carried = {};
    carried.learn(offered);
    const bits count = ++carried.releases[series];
    for (const circle each : {own_thread, own_sub_group, own_group})
      if (offered.before[each] != 0) note(name_of(each, own.thread), {offered.before[each], series, count});
  }

  /// A release adds nothing to an earlier one of the same series that covers as much.
  void note(bits name, const release_made& next) {
    const auto [first, last] = releases_.equal_range(name);
    if (first != last && std::prev(last)->second.series == next.series && std::prev(last)->second.before >= next.before)
      return;
    releases_.emplace_hint(last, name, next);
  }

  bool has_group_fence_;
  bits now_ = 0;
  bits last_series_ = 0;
  std::map<key, variable> variables_;
  std::multimap<bits, release_made> releases_;  ///< by the name of a circle
};
}  // namespace weft::detail::check
