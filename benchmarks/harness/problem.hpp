#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <vector>

#include "contender.hpp"

namespace bench {
/// Owns columns that start on a cache line.
class arrays {
 public:
  template <std::invocable Generator, class T = std::invoke_result_t<Generator>>
  std::span<T> generate(std::size_t rows, Generator generator) {
    const auto column = std::make_shared<std::vector<T, boost::alignment::aligned_allocator<T, cache_line>>>(rows);
    std::ranges::generate(*column, generator);
    columns_.push_back(column);
    return *column;
  }

  std::span<float> output(std::size_t rows) {
    return outputs_.emplace_back(generate(rows, [] { return 0.0f; }));
  }

  /// Keeps one implementation from passing on the output of the one before.
  void spoil_outputs() const {
    for (const std::span<float> column : outputs_) std::ranges::fill(column, std::numeric_limits<float>::quiet_NaN());
  }

 private:
  static constexpr std::size_t cache_line = 64;
  std::vector<std::shared_ptr<void>> columns_;
  std::vector<std::span<float>> outputs_;
};

/// A workload's data at one length, and the judge of results.
template <workload Work>
struct problem {
  explicit problem(std::size_t rows);

  arrays storage;
  Work work{};
  /// Compares a result, and the output arrays, with a scalar reference. Throws `std::runtime_error` if they differ.
  std::function<void(const typename Work::result&)> verify;
};

template <>
problem<filter_map_sum>::problem(std::size_t);
template <>
problem<filter_into>::problem(std::size_t);
template <>
problem<triad>::problem(std::size_t);
template <>
problem<aggregates>::problem(std::size_t);
template <>
problem<q6>::problem(std::size_t);
template <>
problem<black_scholes>::problem(std::size_t);
template <>
problem<plain_read>::problem(std::size_t);
template <>
problem<plain_copy>::problem(std::size_t);

/// Made at first use and then shared, so that all implementations read the same arrays.
template <workload Work>
const problem<Work>& problem_of(std::size_t rows) {
  static std::map<std::size_t, problem<Work>> made;
  return made.try_emplace(rows, rows).first->second;
}
}  // namespace bench
