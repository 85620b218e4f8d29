#include <algorithm>

#include "harness/samples.hpp"
#include "queries/suites/suites.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
/// Spreads numbers over all 32 bits, with no pattern that a hash could profit from. Each step can be undone, so no two
/// numbers meet.
std::int32_t scatter(std::int32_t number) {
  auto bits = static_cast<std::uint32_t>(number) * 0x9e3779b1U;
  bits ^= bits >> 15;
  return static_cast<std::int32_t>(bits * 0x9e3779b1U);
}

void run_grouping(runner& run, std::size_t groups, bool dense) {
  const auto comparisons =
      run.wanted(path("cpu", grouping::name, dense ? "dense" : "scattered", groups), {one_thread, all_threads});
  if (comparisons.empty()) return;
  const std::size_t rows = run.check_only() ? checked_rows : grouped_rows;
  groups = std::min(groups, rows / 2);

  arrays storage;
  const auto keys =
      storage.generate(rows, [&, row = std::size_t{0}]() mutable { return static_cast<std::int32_t>(row++ % groups); });
  std::ranges::shuffle(keys, seeded(1));
  // Whole numbers, whose sums are exact in any order.
  const auto values = storage.generate(rows, integers<double>(2, -1'000'000, 1'000'000));

  std::vector<std::tuple<std::int32_t, std::size_t, double>> totals(groups);
  for (std::size_t row = 0; row < rows; ++row) {
    auto& [key, count, sum] = totals[static_cast<std::size_t>(keys[row])];
    if (!dense) keys[row] = scatter(keys[row]);
    key = keys[row];
    ++count;
    sum += values[row];
  }
  std::ranges::sort(totals);

  const expectation expected{outcome_of_rows(std::move(totals))(), &storage};
  for (const comparison& each : comparisons)
    run.compare(each, [&] { return trials_of("cpu", grouping{keys, values}, expected); });
}
}  // namespace

void run_groupings(runner& run) {
  for (const bool dense : {true, false})
    for (const std::size_t groups : group_counts) run_grouping(run, groups, dense);
}
}  // namespace bench
