#include <weft/query.hpp>

#include <vector>

float filter_map_sum(const std::vector<float>& values, float threshold, float factor) {
  return weft::from(values)
      .where([=](auto x) { return x > threshold; })
      .select([=](auto x) { return x * factor; })
      .sum();
}
