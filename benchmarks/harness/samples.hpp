// Seeded inputs, and the comparison of a result with its reference.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <random>
#include <sstream>
#include <stdexcept>

namespace bench {
inline std::mt19937 seeded(unsigned column) { return std::mt19937(column); }

inline auto reals(unsigned column, float low, float high) {
  return [engine = seeded(column), values = std::uniform_real_distribution(low, high)]() mutable {
    return values(engine);
  };
}

template <class T>
auto integers(unsigned column, std::int64_t low, std::int64_t high) {
  return [engine = seeded(column), values = std::uniform_int_distribution(low, high)]() mutable {
    return static_cast<T>(values(engine));
  };
}

/// A NaN never passes.
inline void expect(const char* what, double got, double wanted, double tolerance = 0) {
  if (std::abs(got - wanted) <= tolerance) return;
  std::ostringstream message;
  message.precision(std::numeric_limits<double>::max_digits10);
  message << what << " is " << got << ", not " << wanted;
  throw std::runtime_error(message.str());
}

void expect_whole(const char* what, std::integral auto got, std::integral auto wanted) {
  expect(what, static_cast<double>(got), static_cast<double>(wanted));
}
}  // namespace bench
