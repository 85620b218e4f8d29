// The queries across ranks, each compiled once.
#pragma once

#include <mpi.h>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

namespace tests {
/// A rank's rows. The queries drop those with a negative key, and fault on a `divisor` of 0.
struct sample {
  std::vector<int> keys, divisors;
  std::vector<double> values;
  MPI_Comm ranks = MPI_COMM_WORLD;
};

/// The count; the sums of `100 / divisor` and of the values; their least and their mean; whether any is above 90.
using totals = std::tuple<std::size_t, std::int64_t, double, std::optional<double>, std::optional<double>, bool>;
totals totals_of(const sample& rows);

/// The greatest divisor, by a reduce that looks it up in a table of `bound` numbers, or faults.
int greatest_divisor(const sample& rows, int identity, int bound);

/// The key and the value of the row with the greatest value; the values' sample variance.
using picks = std::tuple<std::optional<std::tuple<int, double>>, std::optional<double>>;
picks picks_of(const sample& rows);

/// Searches of `100 / divisor`.
bool has_quotient(const sample& rows, int sought);
std::optional<int> first_quotient(const sample& rows);
std::optional<int> last_quotient(const sample& rows);

double exact_sum_of(const sample& rows);

/// The key, as a half and its parity; the count; the sum of the values; the first, the last, and the one at the least
/// `100 / divisor`.
using group = std::tuple<std::int64_t, bool, std::size_t, double, double, double, double>;
std::vector<group> groups_of(const sample& rows);

/// The key, `greatest_divisor` and the last value.
using numbered_group = std::tuple<int, int, double>;
std::vector<numbered_group> numbered_groups_of(const sample& rows, int groups, int bound);

/// The count, min, max and average of the keys, whether all are even, and the one whose last digit is least.
using terminals =
    std::tuple<std::size_t, std::optional<int>, std::optional<int>, std::optional<double>, bool, std::optional<int>>;
terminals terminals_of(const std::vector<int>& keys);

/// `totals_of` on a device that is looked for by name.
totals totals_on(const sample& rows, const char* device);
}  // namespace tests
