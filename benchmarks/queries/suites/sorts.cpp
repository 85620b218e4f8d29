#include <algorithm>
#include <limits>

#include "harness/samples.hpp"
#include "queries/suites/suites.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
std::span<std::int32_t> random_keys(arrays& storage, std::size_t rows) {
  using limits = std::numeric_limits<std::int32_t>;
  return storage.generate(rows, integers<std::int32_t>(1, limits::min(), limits::max()));
}

void sort_keys(runner& run, const std::string& device, std::size_t rows, threading mode) {
  for (const comparison& each : run.wanted(path(device, key_sort::name, rows), {mode})) {
    arrays storage;
    const auto keys = random_keys(storage, run.check_only() ? checked_rows : rows);
    const key_sort work{keys, storage.output<std::int32_t>(keys.size())};
    expectation expected{answer_of_columns(keys), &storage};
    std::ranges::sort(expected.wanted.front());
    run.compare(each, [&] { return trials_of(device, work, expected); });
  }
}

void sort_with_payload(runner& run, std::size_t rows) {
  for (const comparison& each : run.wanted(path("cpu", payload_sort::name, rows), {one_thread})) {
    arrays storage;
    const auto keys = random_keys(storage, run.check_only() ? checked_rows : rows);
    const auto payload = storage.generate(keys.size(), [row = 0]() mutable { return row++; });
    const payload_sort work{keys, payload, storage.output<std::int32_t>(keys.size()),
                            storage.output<std::int32_t>(keys.size())};

    // The payload is the row's number, so the order of the pairs is the stable one.
    std::vector<std::tuple<std::int32_t, std::int32_t>> pairs(keys.size());
    for (std::size_t row = 0; row < keys.size(); ++row) pairs[row] = {keys[row], payload[row]};
    std::ranges::sort(pairs);
    const expectation expected{outcome_of_rows(std::move(pairs))(), &storage};
    run.compare(each, [&] { return trials_of("cpu", work, expected); });
  }
}
}  // namespace

void run_sorts(runner& run) {
  for (const std::size_t rows : sorted_rows) {
    sort_keys(run, "cpu", rows, one_thread);
    sort_with_payload(run, rows);
    if (run.check_only()) break;
  }
  for (const char* device : {"opencl", "cuda"}) sort_keys(run, device, rows_sorted_on(device), all_threads);
}
}  // namespace bench
