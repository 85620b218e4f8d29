// Scalar formulas that the C++ peers share.
#pragma once

#include <cmath>
#include <numbers>

#include "workloads.hpp"

namespace bench {
/// The tail of the normal distribution is its density times this polynomial (Abramowitz and Stegun, 26.2.17).
namespace normal_tail {
inline constexpr float scale = 0.2316419f, peak_density = 0.39894228f;
inline constexpr float b1 = 0.31938153f, b2 = -0.356563782f, b3 = 1.781477937f, b4 = -1.821255978f, b5 = 1.330274429f;
}  // namespace normal_tail

inline constexpr auto cdf_by_erf = [](float x) {
  return 0.5f + 0.5f * std::erf(x * (1 / std::numbers::sqrt2_v<float>));
};

inline constexpr auto cdf_by_polynomial = [](float x) {
  using namespace normal_tail;
  const float t = 1 / (1 + scale * std::abs(x));
  const float tail = peak_density * std::exp(-0.5f * x * x) * t * (b1 + t * (b2 + t * (b3 + t * (b4 + t * b5))));
  return x > 0 ? 1 - tail : tail;
};

/// Forced inline, since a loop that calls it is not vectorised.
template <auto Cdf>
[[gnu::always_inline]] inline void price_option(float spot, float strike, float years, float& call, float& put) {
  const float spread = black_scholes::volatility * std::sqrt(years);
  const float d1 = (std::log(spot / strike) + black_scholes::drift * years) / spread;
  const float discounted = strike * std::exp(-black_scholes::rate * years);
  const float price = spot * Cdf(d1) - discounted * Cdf(d1 - spread);
  call = price;
  put = price - spot + discounted;
}

/// Makes all five comparisons, so that there is no branch.
inline bool qualifies(const q6::bounds& wanted, std::int32_t day, float discount, std::uint8_t quantity) {
  return (day >= wanted.first_day) & (day < wanted.end_day) & (discount >= wanted.least_discount) &
         (discount <= wanted.most_discount) & (quantity < wanted.end_quantity);
}
}  // namespace bench
