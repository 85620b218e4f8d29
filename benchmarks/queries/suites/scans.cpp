#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>

#include "harness/footprint.hpp"
#include "harness/samples.hpp"
#include "queries/suites/suites.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
/// The integers' totals overflow 32 bits at once. The floats are small whole numbers around zero, so their totals stay
/// far below 2^24 and are exact in any order.
template <class T>
constexpr std::int64_t largest_value = std::is_integral_v<T> ? std::numeric_limits<std::int32_t>::max() : 8;

template <class T>
void run_scan(runner& run, const std::string& device, footprint size, std::initializer_list<threading> modes) {
  const auto comparisons = run.wanted(path(device, scan<T>::name, size.name), modes);
  if (comparisons.empty()) return;
  const auto rows_of = [&](std::size_t bytes_per_row) {
    return std::min(size.bytes / bytes_per_row, run.check_only() ? checked_rows : size.bytes);
  };

  arrays storage;
  const auto x = storage.generate(rows_of(scan<T>::bytes_per_row), integers<T>(1, -largest_value<T>, largest_value<T>));
  const scan<T> work{x, storage.output<typename scan<T>::total>(x.size())};
  expectation expected{answer_of_columns(x), &storage};
  std::vector<double>& totals = expected.wanted.front();
  std::partial_sum(totals.begin(), totals.end(), totals.begin());

  // The copy moves as many bytes as the scan, so their times compare as their bandwidths do.
  const bool with_copy = device == "cpu" && size.bytes > in_cache.bytes;
  const auto words =
      storage.generate(with_copy ? rows_of(threaded_copy::bytes_per_row) : 0, [word = 0]() mutable { return ++word; });
  const threaded_copy copy{words, storage.output<std::int32_t>(words.size())};
  const expectation copied{answer_of_columns(words), &storage};

  for (const comparison& each : comparisons)
    run.compare(each, [&] {
      std::vector<trial> trials = trials_of(device, work, expected);
      if (with_copy) std::ranges::move(trials_of(device, copy, copied), std::back_inserter(trials));
      return trials;
    });
}

template <class T>
void run_scans_of(runner& run) {
  run_scan<T>(run, "cpu", in_cache, {one_thread});
  run_scan<T>(run, "cpu", out_of_cache(), {one_thread, all_threads});
  for (const char* device : {"opencl", "cuda"}) run_scan<T>(run, device, out_of_cache(device), {all_threads});
}
}  // namespace

void run_scans(runner& run) {
  run_scans_of<float>(run);
  run_scans_of<std::int32_t>(run);
}
}  // namespace bench
