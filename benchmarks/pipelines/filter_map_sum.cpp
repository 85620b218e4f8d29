#include <weft/weft.hpp>

#include "contender.hpp"
#include "pipelines/placement.hpp"

namespace bench {
namespace {
float sum(const auto& column, const weft::device& device, const filter_map_sum& work) {
  return weft::from(column)
      .on(device)
      .where([threshold = work.threshold](auto x) { return x > threshold; })
      .select([factor = work.factor](auto x) { return x * factor; })
      .sum();
}

auto on_device(const char* name) {
  return [name](const filter_map_sum& work) -> prepared<filter_map_sum> {
    return {[work, x = buffer_of(work.x), device = weft::device(name)] { return sum(x, device, work); }};
  };
}

const entry<filter_map_sum> entries[]{{"weft", [](const filter_map_sum& work) { return sum(work.x, cpu(), work); }},
                                      {"opencl", "weft", on_device("opencl")},
                                      {"cuda", "weft", on_device("cuda")}};
}  // namespace
}  // namespace bench
