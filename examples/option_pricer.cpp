// Prices a call option by Monte Carlo, with its delta and vega from the same paths. A path is one row of a pipeline,
// which computes its own random numbers, so none is stored.
#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <numbers>
#include <random>
#include <tuple>

#include "kernels/program.hpp"

namespace {
constexpr int paths = 4096;
constexpr std::uint64_t seed = 1;

/// Pays what the mean price at evenly spaced fixings is above the strike. With one fixing it is a European call.
struct asian_call {
  float spot = 100, strike = 105, rate = 0.03f, volatility = 0.2f, years = 1;
  int fixings = 1;
};

constexpr std::array names{"price", "delta", "vega"};
using figures = std::array<double, names.size()>;

struct estimate {
  figures means, errors;
};

// The mean price on a path, and its derivative by the volatility. The terms come as columns because a lambda that
// captures nothing computes each name once: with captures, every use of `motion` would draw its number again.
constexpr auto follow_path = [](auto path, auto fixings, auto step, auto spot, auto rate, auto volatility) {
  return weft::fold(0, fixings, std::tuple{0.0f, 0.0f, 0.0f}, [=](auto state, auto k) {
    const auto [before, mean, slope] = state;
    const auto time = (k + 1) * step;
    const auto motion = before + weft::sqrt(step) * weft::random::normal_at<float>(k, seed, path);
    const auto share = spot / fixings * weft::exp((rate - volatility * volatility / 2) * time + volatility * motion);
    return std::tuple{motion, mean + share, slope + share * (motion - volatility * time)};
  });
};

estimate simulate(const asian_call& call) {
  const float step = call.years / static_cast<float>(call.fixings), discount = std::exp(-call.rate * call.years);
  const auto samples =
      weft::iota(paths)
          .select(
              [=](auto path) { return std::tuple{path, call.fixings, step, call.spot, call.rate, call.volatility}; })
          .select(follow_path)
          .select([=](auto, auto mean, auto slope) {
            const auto weight = weft::if_else(mean > call.strike, discount, 0.0f);
            return std::tuple{weight * (mean - call.strike), weight * mean / call.spot, weight * slope};
          });

  const auto price = [](auto x, auto, auto) { return x; };
  const auto delta = [](auto, auto x, auto) { return x; };
  const auto vega = [](auto, auto, auto x) { return x; };
  const auto [p, d, v, p_variance, d_variance, v_variance] = samples.aggregate(
      weft::average(price), weft::average(delta), weft::average(vega), weft::variance(weft::sample, price),
      weft::variance(weft::sample, delta), weft::variance(weft::sample, vega));
  const auto error = [](auto variance) { return std::sqrt(variance.value() / paths); };
  return {{p.value(), d.value(), v.value()}, {error(p_variance), error(d_variance), error(v_variance)}};
}

figures by_black_scholes(const asian_call& call) {
  const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double strike = call.strike * std::exp(-call.rate * call.years),
               spread = call.volatility * std::sqrt(call.years);
  const double d = std::log(call.spot / strike) / spread + spread / 2;
  return {call.spot * below(d) - strike * below(d - spread), below(d),
          call.spot * std::sqrt(call.years / (2 * std::numbers::pi)) * std::exp(-d * d / 2)};
}

/// With another generator, so many paths that its own error is small, and central differences.
figures by_loops(const asian_call& call) {
  const auto price = [&](double spot, double volatility) {
    constexpr int many = 16 * paths;
    const double step = double{call.years} / call.fixings, drift = (call.rate - volatility * volatility / 2) * step;
    std::mt19937 chance;
    std::normal_distribution<double> growth(drift, volatility * std::sqrt(step));
    double paid = 0;
    for (int path = 0; path < many; ++path) {
      double now = spot, sum = 0;
      for (int k = 0; k < call.fixings; ++k) now *= std::exp(growth(chance)), sum += now;
      paid += std::max(sum / call.fixings - call.strike, 0.0);
    }
    return std::exp(-call.rate * call.years) * paid / many;
  };
  const double spot = call.spot, volatility = call.volatility;
  return {price(spot, volatility), price(spot + 0.5, volatility) - price(spot - 0.5, volatility),
          (price(spot, volatility + 0.005) - price(spot, volatility - 0.005)) / 0.01};
}

bool report(const char* title, const asian_call& call, figures (*reference)(const asian_call&)) {
  const auto [means, errors] = simulate(call);
  const figures expected = reference(call);
  std::cout << title << '\n' << std::fixed << std::setprecision(3);
  bool agrees = true;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool near = std::abs(means[i] - expected[i]) < 4 * errors[i];
    std::cout << std::setw(7) << names[i] << std::setw(8) << means[i] << " +- " << errors[i]
              << (near ? " agrees with " : " DISAGREES with ") << expected[i] << '\n';
    agrees &= near;
  }
  return agrees;
}
}  // namespace

int main() {
  return example::run([] {
    const bool european = report("a European call, against Black and Scholes's formula", {}, by_black_scholes);
    const bool asian = report("an Asian call with four fixings, against plain loops", {.fixings = 4}, by_loops);
    return european && asian;
  });
}
