#include <weft/weft.hpp>

#include "contender.hpp"
#include "pipelines/placement.hpp"

namespace bench {
namespace {
nothing add_scaled(const triad& work) {
  weft::from(work.x, work.y)
      .on(cpu())
      .select([factor = work.factor](auto x, auto y) { return x + factor * y; })
      .into(work.out);
  return {};
}

const entry<triad> scaled{"weft", add_scaled};
}  // namespace
}  // namespace bench
