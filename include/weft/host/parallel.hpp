// Threads and arrays for the CPU's operators.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/core/relation.hpp>
#include <weft/cpu/threads.hpp>
#include <weft/runtime/storage.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <span>
#include <vector>

namespace weft::detail::host::inline WEFT_BUILD {
/// An operator's work on a row, as `row_cost` measures a loop's.
inline constexpr std::uint64_t row_work = 64;

inline unsigned threads_for(std::uint64_t rows) {
  return rows < std::max<std::uint64_t>(cpu::settings().parallel_work / row_work, 2)
             ? 1
             : cpu::thread_pool::instance().size();
}

/// Calls `work` `count` times, concurrently as far as threads are free.
inline void on_threads(unsigned count, callback<void()> work) {
  const auto call = [](void* given) {
    const ieee_mode mode;
    (*static_cast<callback<void()>*>(given))();
  };
  if (count <= 1) call(&work);
  else cpu::thread_pool::instance().run(count, call, &work);
}

/// Calls `body` with each number below `count`. `rows` measures all the work.
inline void in_parallel(std::size_t count, std::uint64_t rows, const callback<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  on_threads(static_cast<unsigned>(std::min<std::size_t>(count, threads_for(rows))), [&] {
    for (std::size_t each = next++; each < count; each = next++) body(each);
  });
}

/// Rows in ranges of about equal length.
struct pieces {
  std::uint64_t rows;
  std::size_t count;

  /// For work whose result does not depend on the division.
  static pieces for_threads(std::uint64_t rows) {
    return {rows, threads_for(rows) == 1 ? 1 : 4 * std::size_t{threads_for(rows)}};
  }

  [[nodiscard]] std::uint64_t start(std::size_t piece) const {
    return static_cast<std::uint64_t>(uint128{rows} * piece / count);
  }

  void each(const callback<void(std::size_t piece, std::uint64_t first, std::uint64_t last)>& body) const {
    in_parallel(count, rows, [&](std::size_t piece) { body(piece, start(piece), start(piece + 1)); });
  }
};

/// Replaces counts by the sums of those before them, and gives the sum of all.
inline std::uint64_t to_offsets(std::span<std::uint64_t> counts) {
  std::uint64_t sum = 0;
  for (std::uint64_t& each : counts) sum += std::exchange(each, sum);
  return sum;
}

inline relation new_relation(std::uint64_t rows, std::size_t words) {
  relation made{rows, {}};
  while (made.columns.size() < words) {
    made.columns.push_back(allocate_array(rows, sizeof(bits), contents::any));
    writable(made.columns.back(), rows);
  }
  return made;
}

using word_columns = std::span<const bits* const>;

/// Where the columns of a relation are. `T` is `bits` for words.
template <class T = bits>
std::vector<T*> columns_of(const relation& rows) {
  std::vector<T*> all;
  for (const array_ref& each : rows.columns) {
    if (each.backing != nullptr) each.backing->to_host();
    all.push_back(static_cast<T*>(const_cast<void*>(each.data)));
  }
  return all;
}
}  // namespace weft::detail::host::inline WEFT_BUILD
