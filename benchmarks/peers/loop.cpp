// Plain loops, left to the compiler's vectoriser and the C library's vector math.
#include <algorithm>
#include <cstring>

#include "contender.hpp"
#include "peers/formulas.hpp"

namespace bench {
namespace {
float sum_with_if(const filter_map_sum& work) {
  float sum = 0;
  for (const float x : work.x)
    if (x > work.threshold) sum += x * work.factor;
  return sum;
}

float sum_branchless(const filter_map_sum& work) {
  float sum = 0;
  for (const float x : work.x) sum += x > work.threshold ? x : 0.0f;
  return sum * work.factor;
}

std::size_t filter_branchless(const filter_into& work) {
  const float threshold = work.threshold;
  float* const out = work.out.data();
  std::size_t count = 0;
#pragma GCC unroll 4
  for (const float x : work.x) {
    out[count] = x;
    count += x > threshold ? 1 : 0;
  }
  return count;
}

nothing add_scaled(const triad& work) {
  const auto [x, y, factor, out] = work;
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = x[i] + factor * y[i];
  return {};
}

aggregates::result aggregate_in_blocks(const aggregates& work) {
  std::int64_t sum = 0;
  std::int16_t min = INT16_MAX, max = INT16_MIN;
  for (std::size_t first = 0; first < work.x.size(); first += aggregates::narrow_sum_rows) {
    std::int32_t block_sum = 0;
    for (const std::int16_t x : work.x.subspan(first, std::min(aggregates::narrow_sum_rows, work.x.size() - first))) {
      block_sum += x;
      min = std::min(min, x);
      max = std::max(max, x);
    }
    sum += block_sum;
  }
  return {work.x.size(), sum, min, max};
}

double revenue_with_if(const q6& work) {
  const auto [day, discount, quantity, price, wanted] = work;
  double sum = 0;
  for (std::size_t i = 0; i < day.size(); ++i)
    if (qualifies(wanted, day[i], discount[i], quantity[i])) sum += price[i] * discount[i];
  return sum;
}

double revenue_branchless(const q6& work) {
  const auto [day, discount, quantity, price, wanted] = work;
  double sum = 0;
  for (std::size_t i = 0; i < day.size(); ++i) {
    const float share = discount[i];
    sum += price[i] * (qualifies(wanted, day[i], share, quantity[i]) ? share : 0.0f);
  }
  return sum;
}

template <auto Cdf>
nothing price_options(const black_scholes& work) {
  const float *spot = work.spot.data(), *strike = work.strike.data(), *years = work.years.data();
  float *call = work.call.data(), *put = work.put.data();
  const std::size_t rows = work.spot.size();
#pragma omp simd
  for (std::size_t i = 0; i < rows; ++i) price_option<Cdf>(spot[i], strike[i], years[i], call[i], put[i]);
  return {};
}

std::uint32_t read_words(const plain_read& work) {
  std::uint32_t bits = 0;
  for (const std::uint32_t x : work.x) bits ^= x;
  return bits;
}

nothing copy_by_loop(const plain_copy& work) {
  const auto [x, out] = work;
  for (std::size_t i = 0; i < x.size(); ++i) out[i] = x[i];
  return {};
}

nothing copy_by_memcpy(const plain_copy& work) {
  std::memcpy(work.out.data(), work.x.data(), work.x.size_bytes());
  return {};
}

const entry<filter_map_sum> sums[]{{"loop/if", sum_with_if}, {"loop/branchless", sum_branchless}};
const entry<filter_into> filter{"loop", filter_branchless};
const entry<triad> scaled{"loop", add_scaled};
const entry<aggregates> summary{"loop", aggregate_in_blocks};
const entry<q6> revenues[]{{"loop/if", revenue_with_if}, {"loop/branchless", revenue_branchless}};
const entry<black_scholes> prices[]{{"loop/erf", price_options<cdf_by_erf>},
                                    {"loop/polynomial", price_options<cdf_by_polynomial>}};
const entry<plain_read> reading{"loop", read_words};
const entry<plain_copy> copies[]{{"loop", copy_by_loop}, {"memcpy", copy_by_memcpy}};
}  // namespace
}  // namespace bench
