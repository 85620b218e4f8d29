#pragma once

#include <functional>
#include <map>

#include "contender.hpp"
#include "harness/arrays.hpp"

namespace bench {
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
