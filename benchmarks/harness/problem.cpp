#include "harness/problem.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "harness/samples.hpp"

namespace bench {
namespace {
/// For a sum of positive terms. The peers add into a few accumulators, whose rounding errors make a random walk.
template <std::floating_point T>
void expect_sum(T got, long double wanted, std::size_t rows) {
  const double steps = 1 + std::sqrt(static_cast<double>(rows));
  expect("the sum", got, static_cast<double>(wanted),
         static_cast<double>(wanted) * steps * std::numeric_limits<T>::epsilon());
}

struct option_prices {
  double call, put;
};

option_prices reference_prices(double spot, double strike, double years) {
  const auto cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const double spread = black_scholes::volatility * std::sqrt(years);
  const double discounted = strike * std::exp(-black_scholes::rate * years);
  const double d1 = std::log(spot / discounted) / spread + spread / 2, d2 = d1 - spread;
  return {spot * cdf(d1) - discounted * cdf(d2), discounted * cdf(-d2) - spot * cdf(-d1)};
}

/// Terms spread evenly from 0 to a power of two are rounded without bias, so even one float accumulator passes. It
/// would stop growing after 2^26 rows, so the terms double every 2^25.
auto summable_reals() {
  return [next = reals(1, -1, 1), row = std::size_t{0}]() mutable {
    return std::ldexp(next(), static_cast<int>(row++ >> 25));
  };
}
}  // namespace

template <>
problem<filter_map_sum>::problem(std::size_t rows) : work{storage.generate(rows, summable_reals()), 0, 2} {
  long double sum = 0;
  for (const float x : work.x) sum += x > work.threshold ? x * work.factor : 0;
  verify = [=](float got) { expect_sum(got, sum, rows); };
}

template <>
problem<filter_into>::problem(std::size_t rows)
    : work{storage.generate(rows, reals(1, -1, 1)), 0, storage.output(rows)} {
  std::vector<float> kept;
  std::ranges::copy_if(work.x, std::back_inserter(kept), [this](float x) { return x > work.threshold; });
  verify = [out = work.out, kept = std::move(kept)](std::size_t count) {
    expect_whole("the count", count, kept.size());
    for (std::size_t i = 0; i < count; ++i) expect("an element", out[i], kept[i]);
  };
}

template <>
problem<triad>::problem(std::size_t rows)
    : work{storage.generate(rows, reals(1, -1, 1)), storage.generate(rows, reals(2, -1, 1)), 3, storage.output(rows)} {
  verify = [given = work](nothing) {
    const double tolerance = 2 * (1 + given.factor) * std::numeric_limits<float>::epsilon();  // fused or not
    for (std::size_t i = 0; i < given.out.size(); ++i)
      expect("an element", given.out[i], given.x[i] + double{given.factor} * given.y[i], tolerance);
  };
}

// The mean is far from zero, so that a long sum does not fit in 32 bits.
template <>
problem<aggregates>::problem(std::size_t rows)
    : work{storage.generate(rows, integers<std::int16_t>(1, -10'000, 30'000))} {
  const auto sum = std::accumulate(work.x.begin(), work.x.end(), std::int64_t{0});
  verify = [rows, sum, range = std::ranges::minmax(work.x)](const aggregates::result& got) {
    expect_whole("the count", got.count, rows);
    expect_whole("the sum", got.sum, sum);
    expect_whole("the minimum", got.min, range.min);
    expect_whole("the maximum", got.max, range.max);
  };
}

// One year of seven, three discounts of eleven, and 23 quantities of 50.
template <>
problem<q6>::problem(std::size_t rows)
    : work{
          storage.generate(rows, integers<std::int32_t>(1, 0, 7 * 365 - 1)),
          storage.generate(rows, [percent = integers<float>(2, 0, 10)]() mutable { return percent() / 100; }),
          storage.generate(rows, integers<std::uint8_t>(3, 1, 50)),
          storage.generate(rows, [cents = integers<double>(4, 90'000, 10'000'000)]() mutable { return cents() / 100; }),
          {2 * 365, 3 * 365, 0.05f, 0.07f, 24}} {
  const auto& [day, discount, quantity, price, wanted] = work;
  long double sum = 0;
  for (std::size_t i = 0; i < rows; ++i)
    if (day[i] >= wanted.first_day && day[i] < wanted.end_day && discount[i] >= wanted.least_discount &&
        discount[i] <= wanted.most_discount && quantity[i] < wanted.end_quantity)
      sum += price[i] * discount[i];
  verify = [=](double got) { expect_sum(got, sum, rows); };
}

template <>
problem<black_scholes>::problem(std::size_t rows)
    : work{storage.generate(rows, reals(1, 50, 150)), storage.generate(rows, reals(2, 50, 150)),
           storage.generate(rows, reals(3, 0.25f, 5)), storage.output(rows), storage.output(rows)} {
  std::vector<option_prices> wanted(rows);
  for (std::size_t i = 0; i < rows; ++i) wanted[i] = reference_prices(work.spot[i], work.strike[i], work.years[i]);
  verify = [given = work, wanted = std::move(wanted)](nothing) {
    constexpr double tenth_of_a_cent = 1e-3;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      expect("a call", given.call[i], wanted[i].call, tenth_of_a_cent);
      expect("a put", given.put[i], wanted[i].put, tenth_of_a_cent);
    }
  };
}

template <>
problem<plain_read>::problem(std::size_t rows)
    : work{storage.generate(rows, integers<std::uint32_t>(1, 0, UINT32_MAX))} {
  verify = [bits = std::accumulate(work.x.begin(), work.x.end(), std::uint32_t{0}, std::bit_xor())](std::uint32_t got) {
    expect_whole("the checksum", got, bits);
  };
}

template <>
problem<plain_copy>::problem(std::size_t rows) : work{storage.generate(rows, reals(1, -1, 1)), storage.output(rows)} {
  verify = [given = work](nothing) {
    for (std::size_t i = 0; i < given.x.size(); ++i) expect("an element", given.out[i], given.x[i]);
  };
}
}  // namespace bench
