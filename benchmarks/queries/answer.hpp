// One form for every result, so that any two implementations can be compared.
#pragma once

#include <functional>
#include <tuple>
#include <utility>
#include <vector>

namespace bench {
/// Columns of numbers. Every integer in these benchmarks is small enough for a double to hold it.
using answer = std::vector<std::vector<double>>;

/// Holds a result in the implementation's own form, and converts it only when called, which a timed run never does.
using outcome = std::function<answer()>;

answer answer_of_columns(const auto&... columns) {
  answer converted;
  (converted.emplace_back(columns.begin(), columns.end()), ...);
  return converted;
}

template <class... Ts>
outcome outcome_of_rows(std::vector<std::tuple<Ts...>> rows) {
  return [rows = std::move(rows)] {
    answer converted(sizeof...(Ts));
    for (const auto& row : rows) {
      auto column = converted.begin();
      std::apply([&](auto... values) { ((column++)->push_back(static_cast<double>(values)), ...); }, row);
    }
    return converted;
  };
}

inline outcome outcome_of_number(double number) {
  return [number] { return answer{{number}}; };
}

/// For a result that was written to the workload's arrays.
outcome outcome_of_spans(auto... columns) {
  return [=] { return answer_of_columns(columns...); };
}
}  // namespace bench
