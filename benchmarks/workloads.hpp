// The workloads: what each implementation is given and what it returns. `bytes_per_row` counts reads and writes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace bench {
template <class Work>
concept workload = requires {
  typename Work::result;
  { Work::name } -> std::convertible_to<const char*>;
};

struct nothing {};

/// The sum of `x * factor` where `x > threshold`. Half of the rows pass, at random.
struct filter_map_sum {
  static constexpr const char* name = "filter_map_sum";
  static constexpr std::size_t bytes_per_row = 4;
  using result = float;

  std::span<const float> x;
  float threshold, factor;
};

/// Copies each `x > threshold` to `out`, in order, and returns their number. Half of the rows pass, at random.
struct filter_into {
  static constexpr const char* name = "filter_into";
  static constexpr std::size_t bytes_per_row = 6;
  using result = std::size_t;

  std::span<const float> x;
  float threshold;
  std::span<float> out;  ///< as long as `x`; a peer may spoil the part that it does not fill
};

/// `out = x + factor * y`.
struct triad {
  static constexpr const char* name = "triad";
  static constexpr std::size_t bytes_per_row = 12;
  using result = nothing;

  std::span<const float> x, y;
  float factor;
  std::span<float> out;
};

/// Four aggregates of one column, which is not empty.
struct aggregates {
  static constexpr const char* name = "int16_aggregates";
  static constexpr std::size_t bytes_per_row = 2;
  struct result {
    std::size_t count;
    std::int64_t sum;
    std::int16_t min, max;
    bool operator==(const result&) const = default;
  };
  /// The most rows whose sum is sure to fit in 32 bits.
  static constexpr std::size_t narrow_sum_rows = 65'536;

  std::span<const std::int16_t> x;
};

/// The shape of TPC-H query 6: the sum of `price * discount` over the 2% of rows that pass five comparisons.
struct q6 {
  static constexpr const char* name = "q6";
  static constexpr std::size_t bytes_per_row = 17;
  using result = double;
  struct bounds {
    std::int32_t first_day, end_day;
    float least_discount, most_discount;
    std::uint8_t end_quantity;
  };

  std::span<const std::int32_t> day;
  std::span<const float> discount;
  std::span<const std::uint8_t> quantity;
  std::span<const double> price;
  bounds wanted;
};

/// The prices of European calls and puts.
struct black_scholes {
  static constexpr const char* name = "black_scholes";
  static constexpr std::size_t bytes_per_row = 20;
  using result = nothing;
  static constexpr float rate = 0.02f, volatility = 0.3f, drift = rate + volatility * volatility / 2;

  std::span<const float> spot, strike, years;
  std::span<float> call, put;
};

/// A baseline for bandwidth: the exclusive or of all words.
struct plain_read {
  static constexpr const char* name = "read";
  static constexpr std::size_t bytes_per_row = 4;
  using result = std::uint32_t;

  std::span<const std::uint32_t> x;
};

/// A baseline for bandwidth: `out = x`.
struct plain_copy {
  static constexpr const char* name = "copy";
  static constexpr std::size_t bytes_per_row = 8;
  using result = nothing;

  std::span<const float> x;
  std::span<float> out;
};
}  // namespace bench
