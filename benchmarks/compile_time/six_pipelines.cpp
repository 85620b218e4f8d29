#include <weft/weft.hpp>

#include <cstdint>
#include <vector>

using floats = std::vector<float>;

float filter_map_sum(const floats& values, float threshold, float factor) {
  return weft::from(values)
      .where([=](auto x) { return x > threshold; })
      .select([=](auto x) { return x * factor; })
      .sum();
}

std::size_t filter_into(const floats& values, float threshold, floats& out) {
  return weft::from(values).where([=](auto x) { return x > threshold; }).into(out);
}

std::size_t triad(const floats& xs, const floats& ys, float factor, floats& out) {
  return weft::from(xs, ys).select([=](auto x, auto y) { return x + factor * y; }).into(out);
}

std::int64_t aggregates(const std::vector<std::int16_t>& values) {
  const auto [sum, min, max] = weft::from(values).aggregate(weft::sum(), weft::min(), weft::max());
  return sum + min.value_or(0) + max.value_or(0);
}

double mixed_types(const std::vector<int>& days, const floats& discounts, const std::vector<double>& prices,
                   int first) {
  return weft::from(days, discounts, prices)
      .where([=](auto day, auto discount, auto) { return day >= first && discount > 0.05f; })
      .select([](auto, auto discount, auto price) { return price * discount; })
      .sum();
}

std::size_t bell_curve(const floats& values, floats& out) {
  return weft::from(values).select([](auto x) { return weft::exp(-0.5f * x * x); }).into(out);
}
