#include <weft/weft.hpp>

#include <algorithm>
#include <memory>

#include "contender.hpp"
#include "pipelines/placement.hpp"

namespace bench {
namespace {
std::size_t filter(const auto& column, const weft::device& device, float threshold, auto& out) {
  return weft::from(column).on(device).where([=](auto x) { return x > threshold; }).into(out);
}

std::size_t on_cpu(const filter_into& work) { return filter(work.x, cpu(), work.threshold, work.out); }

prepared<filter_into> on_cuda(const filter_into& work) {
  const auto out = std::make_shared<weft::buffer<float>>(work.out.size());
  return {[work, out, x = buffer_of(work.x), device = weft::device("cuda")] {
            return filter(x, device, work.threshold, *out);
          },
          [work, out] { std::ranges::copy(out->read(), work.out.begin()); }};
}

const entry<filter_into> entries[]{{"weft", on_cpu}, {"cuda", "weft", on_cuda}};
}  // namespace
}  // namespace bench
