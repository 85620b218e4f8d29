#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
outcome count_and_sum(const grouping& work) {
  auto groups = weft::from(work.keys, work.values)
                    .on(cpu())
                    .group_by([](auto key, auto) { return key; })
                    .aggregate(weft::count(), weft::sum([](auto, auto value) { return value; }))
                    .to_buffer();
  return [groups = std::move(groups)] {
    const auto& [keys, counts, sums] = groups;
    return answer_of_columns(keys.read(), counts.read(), sums.read());
  };
}

const entry<grouping> groupings{"weft", count_and_sum};
}  // namespace
}  // namespace bench
