// Eigen arrays. Eigen has no filter that writes an array, so it sits that workload out.
#include <Eigen/Core>
#include <algorithm>
#include <unsupported/Eigen/SpecialFunctions>

#include "contender.hpp"
#include "peers/formulas.hpp"

namespace bench {
namespace {
template <class T>
auto array_of(std::span<T> column) {
  using array = Eigen::Array<std::remove_const_t<T>, Eigen::Dynamic, 1>;
  using map = Eigen::Map<std::conditional_t<std::is_const_v<T>, const array, array>, Eigen::Aligned64>;
  return map(column.data(), std::ssize(column));
}

/// Calls `body(first, rows)` for each block, so that its several passes stay in the first-level cache.
void in_blocks(Eigen::Index rows, Eigen::Index block_rows, std::invocable<Eigen::Index, Eigen::Index> auto body) {
  for (Eigen::Index first = 0; first < rows; first += block_rows) body(first, std::min(block_rows, rows - first));
}

float sum_by_select(const filter_map_sum& work) {
  const auto x = array_of(work.x);
  return (x > work.threshold).select(x, 0.0f).sum() * work.factor;
}

nothing add_scaled(const triad& work) {
  array_of(work.out) = array_of(work.x) + work.factor * array_of(work.y);
  return {};
}

aggregates::result aggregate_in_blocks(const aggregates& work) {
  constexpr Eigen::Index block_rows = 8192;  // 16 KiB
  aggregates::result all{work.x.size(), 0, INT16_MAX, INT16_MIN};
  const auto x = array_of(work.x);
  in_blocks(x.size(), block_rows, [&](Eigen::Index first, Eigen::Index rows) {
    const auto block = x.segment(first, rows);
    all.sum += block.cast<std::int32_t>().sum();
    all.min = std::min(all.min, block.minCoeff());
    all.max = std::max(all.max, block.maxCoeff());
  });
  return all;
}

double revenue_by_select(const q6& work) {
  const auto day = array_of(work.day);
  const auto discount = array_of(work.discount);
  const auto wanted = work.wanted;
  return (day >= wanted.first_day && day < wanted.end_day && discount >= wanted.least_discount &&
          discount <= wanted.most_discount && array_of(work.quantity) < wanted.end_quantity)
      .select(array_of(work.price) * discount.cast<double>(), 0.0)
      .sum();
}

double revenue_by_product(const q6& work) {
  const auto day = array_of(work.day);
  const auto discount = array_of(work.discount);
  const auto wanted = work.wanted;
  const auto passes = (day >= wanted.first_day).cast<int>() * (day < wanted.end_day).cast<int>() *
                      (discount >= wanted.least_discount).cast<int>() * (discount <= wanted.most_discount).cast<int>() *
                      (array_of(work.quantity) < wanted.end_quantity).cast<int>();
  return (array_of(work.price) * (discount * passes.cast<float>()).cast<double>()).sum();
}

nothing price_options(const black_scholes& work) {
  constexpr int block_rows = 512;  // nine arrays of 2 KiB
  using block = Eigen::Array<float, Eigen::Dynamic, 1, Eigen::ColMajor, block_rows>;
  const auto cdf = [](const auto& x) { return 0.5f + 0.5f * (x * (1 / std::numbers::sqrt2_v<float>)).erf(); };
  in_blocks(std::ssize(work.spot), block_rows, [&](Eigen::Index first, Eigen::Index rows) {
    const auto part = [=](auto column) {
      return array_of(column.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(rows)));
    };
    const auto spot = part(work.spot), strike = part(work.strike), years = part(work.years);
    const block spread = black_scholes::volatility * years.sqrt();
    const block d1 = ((spot / strike).log() + black_scholes::drift * years) / spread;
    const block discounted = strike * (-black_scholes::rate * years).exp();
    part(work.call) = spot * cdf(d1) - discounted * cdf(d1 - spread);
    part(work.put) = part(work.call) - spot + discounted;
  });
  return {};
}

const entry<filter_map_sum> sums{"eigen", sum_by_select};
const entry<triad> scaled{"eigen", add_scaled};
const entry<aggregates> summary{"eigen", aggregate_in_blocks};
const entry<q6> revenues[]{{"eigen/select", revenue_by_select}, {"eigen/product", revenue_by_product}};
const entry<black_scholes> prices{"eigen", price_options};
}  // namespace
}  // namespace bench
