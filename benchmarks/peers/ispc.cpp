// Enters one build of kernels.ispc, the one that VARIANT names.
#include <kernels.h>

#include <boost/preprocessor/cat.hpp>
#include <boost/preprocessor/stringize.hpp>

#include "contender.hpp"

#define KERNEL(name) ispc::BOOST_PP_CAT(name##_, VARIANT)

namespace bench {
namespace {
int rows_of(const auto& column) { return static_cast<int>(column.size()); }

float sum(const filter_map_sum& work) {
  return KERNEL(filter_map_sum)(work.x.data(), rows_of(work.x), work.threshold, work.factor);
}

template <auto Kernel>
std::size_t filter(const filter_into& work) {
  return static_cast<std::size_t>(Kernel(work.x.data(), rows_of(work.x), work.threshold, work.out.data()));
}

nothing add_scaled(const triad& work) {
  KERNEL(triad)(work.x.data(), work.y.data(), rows_of(work.x), work.factor, work.out.data());
  return {};
}

aggregates::result aggregate(const aggregates& work) {
  aggregates::result all{work.x.size(), 0, 0, 0};
  all.sum = KERNEL(aggregates)(work.x.data(), rows_of(work.x), aggregates::narrow_sum_rows, all.min, all.max);
  return all;
}

double revenue(const q6& work) {
  const auto& [day, discount, quantity, price, wanted] = work;
  return KERNEL(q6)(day.data(), discount.data(), quantity.data(), price.data(), rows_of(day), wanted.first_day,
                    wanted.end_day, wanted.least_discount, wanted.most_discount, wanted.end_quantity);
}

nothing price_options(const black_scholes& work) {
  KERNEL(black_scholes)(work.spot.data(), work.strike.data(), work.years.data(), rows_of(work.spot),
                        black_scholes::rate, black_scholes::volatility, work.call.data(), work.put.data());
  return {};
}

nothing add(const vector_add& work) {
  KERNEL(vector_add)(work.a.data(), work.b.data(), rows_of(work.a), work.sum.data());
  return {};
}

nothing count(const histogram& work) {
  KERNEL(histogram)(work.bytes.data(), rows_of(work.bytes), work.bins.data());
  return {};
}

nothing multiply(const matrix_multiply& work) {
  KERNEL(matrix_multiply)(work.a.data(), work.b.data(), work.side, work.product.data());
  return {};
}

nothing advance(const n_body& work) {
  KERNEL(n_body)(work.before[0].position, rows_of(work.before), n_body::softening, n_body::step,
                 work.after[0].position);
  return {};
}

nothing draw(const mandelbrot& work) {
  KERNEL(mandelbrot)(work.side, mandelbrot::left, mandelbrot::top, work.pitch, mandelbrot::limit, work.steps.data());
  return {};
}

nothing smooth(const blur& work) {
  KERNEL(blur)(work.image.data(), work.side, work.blurred.data());
  return {};
}

const std::string name = "ispc/" BOOST_PP_STRINGIZE(VARIANT);
const entry<filter_map_sum> sums{name, sum};
const entry<filter_into> filters[]{{name, filter<KERNEL(filter_into)>},
                                   {name + "_branchless", filter<KERNEL(filter_into_branchless)>}};
const entry<triad> scaled{name, add_scaled};
const entry<aggregates> summary{name, aggregate};
const entry<q6> revenues{name, revenue};
const entry<black_scholes> prices{name, price_options};
const entry<vector_add> added{name, add};
const entry<histogram> counts{name, count};
const entry<matrix_multiply> products{name, multiply};
const entry<n_body> steps{name, advance};
const entry<mandelbrot> images{name, draw};
const entry<blur> blurs{name, smooth};
}  // namespace
}  // namespace bench
