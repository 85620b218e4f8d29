#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "queries/workloads.hpp"

namespace bench {
namespace {
outcome copy_and_sort(const key_sort& work) {
  static const hwy::Sorter sorter;
  std::ranges::copy(work.keys, work.out.begin());
  sorter(work.out.data(), work.out.size(), hwy::SortAscending());
  return outcome_of_spans(work.out);
}

const entry<key_sort> vectorized{"vqsort", copy_and_sort};
}  // namespace
}  // namespace bench
