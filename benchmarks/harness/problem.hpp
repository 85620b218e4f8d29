#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <functional>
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

  template <class T = float>
  std::span<T> output(std::size_t rows) {
    const std::span<T> column = generate(rows, [] { return T{}; });
    outputs_.push_back(std::as_writable_bytes(column));
    return column;
  }

  /// Keeps one implementation from passing on the output of the one before. As a float, these bits are a NaN.
  void spoil_outputs() const {
    for (const std::span<std::byte> column : outputs_) std::ranges::fill(column, std::byte{0xff});
  }

 private:
  static constexpr std::size_t cache_line = 64;
  std::vector<std::shared_ptr<void>> columns_;
  std::vector<std::span<std::byte>> outputs_;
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
template <>
problem<vector_add>::problem(std::size_t);
template <>
problem<histogram>::problem(std::size_t);
template <>
problem<matrix_multiply>::problem(std::size_t);
template <>
problem<n_body>::problem(std::size_t);
template <>
problem<mandelbrot>::problem(std::size_t);
template <>
problem<blur>::problem(std::size_t);

/// Made at first use and then shared, so that all implementations read the same arrays.
template <workload Work>
const problem<Work>& problem_of(std::size_t rows) {
  static std::map<std::size_t, problem<Work>> made;
  return made.try_emplace(rows, rows).first->second;
}
}  // namespace bench
