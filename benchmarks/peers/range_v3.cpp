// range-v3 views and algorithms.
#include <algorithm>
#include <range/v3/algorithm/copy_if.hpp>
#include <range/v3/algorithm/transform.hpp>
#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/indices.hpp>
#include <range/v3/view/subrange.hpp>
#include <range/v3/view/transform.hpp>

#include "contender.hpp"
#include "peers/formulas.hpp"

namespace bench {
namespace {
namespace views = ranges::views;

/// range-v3 does not know that a `std::span` is a view.
template <class T>
auto view_of(std::span<T> column) {
  return ranges::make_subrange(column.data(), column.data() + column.size());
}

float sum_by_filter(const filter_map_sum& work) {
  auto passing = view_of(work.x) | views::filter([work](float x) { return x > work.threshold; });
  return ranges::accumulate(passing | views::transform([work](float x) { return x * work.factor; }), 0.0f);
}

float sum_branchless(const filter_map_sum& work) {
  const auto masked = [threshold = work.threshold](float x) { return x > threshold ? x : 0.0f; };
  return ranges::accumulate(view_of(work.x) | views::transform(masked), 0.0f) * work.factor;
}

std::size_t filter_by_copy_if(const filter_into& work) {
  const auto passes = [threshold = work.threshold](float x) { return x > threshold; };
  return static_cast<std::size_t>(ranges::copy_if(view_of(work.x), work.out.data(), passes).out - work.out.data());
}

// Views of indices, because a zip or a binary transform tests the end of each column, and is then not vectorised.
nothing add_scaled(const triad& work) {
  ranges::transform(views::indices(work.x.size()), work.out.data(),
                    [work](std::size_t i) { return work.x[i] + work.factor * work.y[i]; });
  return {};
}

aggregates::result aggregate_by_fold(const aggregates& work) {
  using result = aggregates::result;
  return ranges::accumulate(view_of(work.x), result{work.x.size(), 0, INT16_MAX, INT16_MIN},
                            [](result all, std::int16_t x) {
                              return result{all.count, all.sum + x, std::min(all.min, x), std::max(all.max, x)};
                            });
}

double revenue_by_filter(const q6& work) {
  const auto passes = [work](std::size_t i) {
    return qualifies(work.wanted, work.day[i], work.discount[i], work.quantity[i]);
  };
  const auto revenue = [work](std::size_t i) { return work.price[i] * work.discount[i]; };
  return ranges::accumulate(views::indices(work.day.size()) | views::filter(passes) | views::transform(revenue), 0.0);
}

double revenue_branchless(const q6& work) {
  const auto revenue = [work](std::size_t i) {
    const float discount = work.discount[i];
    return work.price[i] * (qualifies(work.wanted, work.day[i], discount, work.quantity[i]) ? discount : 0.0f);
  };
  return ranges::accumulate(views::indices(work.day.size()) | views::transform(revenue), 0.0);
}

template <auto Cdf>
nothing price_options(const black_scholes& work) {
  const auto [spot, strike, years, call, put] = work;
  for (const std::size_t i : views::indices(spot.size()))
    price_option<Cdf>(spot[i], strike[i], years[i], call[i], put[i]);
  return {};
}

const entry<filter_map_sum> sums[]{{"range_v3/filter", sum_by_filter}, {"range_v3/branchless", sum_branchless}};
const entry<filter_into> filter{"range_v3", filter_by_copy_if};
const entry<triad> scaled{"range_v3", add_scaled};
const entry<aggregates> summary{"range_v3", aggregate_by_fold};
const entry<q6> revenues[]{{"range_v3/filter", revenue_by_filter}, {"range_v3/branchless", revenue_branchless}};
const entry<black_scholes> prices[]{{"range_v3/erf", price_options<cdf_by_erf>},
                                    {"range_v3/polynomial", price_options<cdf_by_polynomial>}};
}  // namespace
}  // namespace bench
