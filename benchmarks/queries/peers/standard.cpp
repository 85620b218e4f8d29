// The standard library's sort and scan, and the copies that a scan's bandwidth is set against.
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>

#include "harness/machine.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
struct keyed_row {
  std::int32_t key, payload;
};

/// The rows lie as pairs from the start, and stay so.
prepared<payload_sort> sort_pairs(const payload_sort& work) {
  std::vector<keyed_row> rows(work.keys.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {work.keys[i], work.payload[i]};
  return {[rows, out = std::make_shared<std::vector<keyed_row>>(rows.size())]() -> outcome {
    std::ranges::copy(rows, out->begin());
    std::stable_sort(out->begin(), out->end(), [](keyed_row a, keyed_row b) { return a.key < b.key; });
    return [out] {
      answer columns(2);
      for (const auto [key, payload] : *out) {
        columns[0].push_back(key);
        columns[1].push_back(payload);
      }
      return columns;
    };
  }};
}

template <class T>
outcome running_totals(const scan<T>& work) {
  std::inclusive_scan(work.x.begin(), work.x.end(), work.out.begin(), std::plus(), typename scan<T>::total{});
  return outcome_of_spans(work.out);
}

void copy_by_loop(const std::int32_t* x, std::int32_t* out, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) out[i] = x[i];
}

void copy_by_memcpy(const std::int32_t* x, std::int32_t* out, std::size_t count) {
  std::memcpy(out, x, count * sizeof *x);
}

template <auto Copy>
outcome copy_in_parts(const threaded_copy& work) {
  const std::size_t parts = thread_count();
  tbb::parallel_for(std::size_t{0}, parts, [&](std::size_t part) {
    const std::size_t first = work.x.size() * part / parts, end = work.x.size() * (part + 1) / parts;
    Copy(&work.x[first], &work.out[first], end - first);
  });
  return outcome_of_spans(work.out);
}

const entry<payload_sort> stable{"cpu", "std", sort_pairs};
const entry<scan<float>> floats{"std", running_totals<float>};
const entry<scan<std::int32_t>> integers{"std", running_totals<std::int32_t>};
const entry<threaded_copy> copies[]{{"copy/loop", copy_in_parts<copy_by_loop>},
                                    {"copy/memcpy", copy_in_parts<copy_by_memcpy>}};
}  // namespace
}  // namespace bench
