// Columns of keys that are hard to sort, group and join.
#pragma once

#include <weft/query.hpp>

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "harness.hpp"
#include "values.hpp"

namespace tests {
using longs = std::vector<std::int64_t>;

/// Enough for more groups than a CPU's private table takes, or for several tiles in each of a few of a GPU's groups.
inline std::size_t operator_rows() { return is_oclgrind() ? 301 : is_simulated() ? 9'001 : 600'011; }

template <class T = std::int64_t>
std::vector<T> make_column(std::size_t rows, auto make) {
  std::mt19937_64 random(rows);
  std::vector<T> values(rows);
  for (std::size_t row = 0; row < rows; ++row)
    values[row] = static_cast<T>(make(static_cast<std::int64_t>(row), random));
  return values;
}

inline longs random_below(std::size_t rows, std::uint64_t limit) {
  return make_column(rows, [=](auto, auto& random) { return random() % limit; });
}

/// Calls `body` with each column; on the CPU, with one thread and with several.
inline void on_hard_keys(const std::function<void(const longs&)>& body) {
  const std::size_t many = operator_rows(), some = many / 8;
  const std::pair<std::string, longs> columns[] = {
      {"none", {}},
      {"one", {-7}},
      {"the extremes", {INT64_MAX, 0, INT64_MIN, -1, INT64_MAX, INT64_MIN, 1}},
      {"all equal", longs(some, 42)},
      {"all different", make_column(many, [](auto, auto& random) { return random(); })},
      {"a few around zero", make_column(many, [](auto, auto& random) { return random() % 24 - 12; })},
      {"falling", make_column(some, [](auto row, auto&) { return -row / 3; })},
      {"close, and then far",
       make_column(some,
                   [=](auto row, auto&) { return row % 5 * (row < std::int64_t(some / 2) ? 1 : INT64_MAX / 4); })},
      {"alike in their low bits", make_column(some, [](auto, auto& random) { return random() % 2'000 << 53; })},
      {"alike in their high bits",
       make_column(some, [](auto, auto& random) { return random() % 3 << 62 | random() % 50; })},
      {"in clusters of many sizes", make_column(some,
                                                [](auto, auto& random) {
                                                  return (random() % 2 == 0 ? random() % 3 : random() % 9'000) << 30 |
                                                         random() % 5'000;
                                                })},
  };
  const cpu_settings_scope scope;
  scope.settings.parallel_work = 0;
  for (const auto& each : columns)
    for (const unsigned threads : {1U, 3U}) {
      if (is_oclgrind() && each.first != "falling" && each.first != "none") continue;  // wide keys take it minutes
      INFO("keys: ", each.first, "; threads: ", threads);
      scope.settings.threads = threads;
      if (threads == 1 || is_run_on("cpu")) body(each.second);
    }
}

inline const float nan_key = std::numeric_limits<float>::quiet_NaN(),
                   infinite_key = std::numeric_limits<float>::infinity();

/// Both zeros twice, NaNs of both signs, and the infinities.
inline const std::vector<float> odd_keys{0.0F,     nan_key,       -0.0F,     infinite_key, -1.5F,
                                         -nan_key, -infinite_key, 0x1p-149F, 0.0F,         -0.0F};

/// Selectors that take any number of columns, so that tests share their compiled loops.
inline constexpr auto first_column = [](auto first, auto...) { return first; };
inline constexpr auto second_column = [](auto, auto second, auto...) { return second; };

/// The values, and their positions.
auto numbered(const auto& values) { return weft::from(values, weft::iota(static_cast<int>(values.size()))); }
}  // namespace tests
