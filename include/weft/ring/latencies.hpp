// A histogram of times, with eight buckets to each doubling.
#pragma once

#include <weft/ring/options.hpp>

#include <array>
#include <atomic>
#include <bit>

namespace weft::detail::rings {
/// One thread at a time adds to it, and any may read it.
class latencies {
  static constexpr unsigned fraction_bits = 3, per_doubling = 1 << fraction_bits;
  static constexpr unsigned buckets = (64 - fraction_bits + 1) * per_doubling;

 public:
  using counts = std::array<std::uint64_t, buckets>;

  void add(std::uint64_t nanoseconds) {
    const unsigned shift = static_cast<unsigned>(std::bit_width(nanoseconds | per_doubling)) - fraction_bits - 1;
    std::atomic<std::uint64_t>& count = counts_[std::uint64_t{shift} * per_doubling + (nanoseconds >> shift)];
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  void add_to(counts& total) const {
    for (unsigned i = 0; i < buckets; ++i) total[i] += counts_[i].load(std::memory_order_relaxed);
  }

  static ring_latency summary_of(const counts& total) {
    std::uint64_t samples = 0;
    for (const std::uint64_t each : total) samples += each;
    const auto at = [&](std::uint64_t thousandths) {
      unsigned bucket = 0;
      for (std::uint64_t seen = total[0]; seen * 1000 < samples * thousandths;) seen += total[++bucket];
      return std::chrono::nanoseconds(middle_of(bucket));
    };
    return {samples, at(500), at(900), at(990), at(999)};
  }

 private:
  static std::uint64_t middle_of(unsigned bucket) {
    const unsigned shift = bucket < per_doubling ? 0 : bucket / per_doubling - 1;
    return (std::uint64_t{bucket - shift * per_doubling} << shift) + (std::uint64_t{1} << shift) / 2;
  }

  std::array<std::atomic<std::uint64_t>, buckets> counts_{};
};
}  // namespace weft::detail::rings
