#include <weft/weft.hpp>

#include <numbers>
#include <tuple>

#include "contender.hpp"
#include "pipelines/placement.hpp"

namespace bench {
namespace {
constexpr auto cdf = [](auto x) { return 0.5f + 0.5f * weft::erf(x * (1 / std::numbers::sqrt2_v<float>)); };

auto prices(const black_scholes& work) {
  return weft::from(work.spot, work.strike, work.years).on(cpu()).select([](auto spot, auto strike, auto years) {
    const auto spread = black_scholes::volatility * weft::sqrt(years);
    const auto d1 = (weft::log(spot / strike) + black_scholes::drift * years) / spread;
    const auto discounted = strike * weft::exp(-black_scholes::rate * years);
    const auto call = spot * cdf(d1) - discounted * cdf(d1 - spread);
    return std::tuple{call, call - spot + discounted};
  });
}

nothing with_fast_math(const black_scholes& work) {
  prices(work).with(weft::fast_math).into(work.call, work.put);
  return {};
}

nothing by_default(const black_scholes& work) {
  prices(work).into(work.call, work.put);
  return {};
}

const entry<black_scholes> entries[]{{"weft", with_fast_math}, {"weft_default", by_default}};
}  // namespace
}  // namespace bench
