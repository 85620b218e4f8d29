#include <weft/weft.hpp>

#include "contender.hpp"
#include "pipelines/placement.hpp"

namespace bench {
namespace {
aggregates::result aggregate(const aggregates& work) {
  const auto [count, sum, min, max] =
      weft::from(work.x).on(cpu()).aggregate(weft::count(), weft::sum(), weft::min(), weft::max());
  return {count, sum, min.value(), max.value()};
}

const entry<aggregates> summary{"weft", aggregate};
}  // namespace
}  // namespace bench
