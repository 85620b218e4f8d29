#pragma once

#include <weft/weft.hpp>

#include <cstddef>
#include <cstdint>

namespace example {
inline constexpr int bin_count = 256, bytes_per_thread = 64;

/// Each group counts its part of the bytes in shared memory, and adds to the bins once.
inline constexpr auto histogram =
    weft::kernel<"histogram">([](weft::thread t, weft::in<std::uint8_t> bytes, weft::inout<std::uint32_t> bins) {
      auto own = t.local_id.x;
      auto counts = t.shared<std::uint32_t, bin_count>();
      counts[own] = 0;
      t.barrier();

      auto start = weft::cast<std::int64_t>(t.group_id.x) * (bin_count * bytes_per_thread);
      t.for_(0, bytes_per_thread, [&](auto k) {
        auto i = start + k * bin_count + own;
        t.if_(i < bytes.size(), [&] { weft::atomic_add(counts[bytes[i]], 1); });
      });
      t.barrier();
      weft::atomic_add(bins[own], counts[own]);
    });

inline weft::grid histogram_grid(std::size_t bytes) {
  constexpr std::size_t bytes_per_group = bin_count * bytes_per_thread;
  return weft::grid((bytes + bytes_per_group - 1) / bytes_per_group * bin_count).group(bin_count);
}
}  // namespace example
