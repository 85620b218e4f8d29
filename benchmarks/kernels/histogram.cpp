#include "../../examples/kernels/histogram.hpp"

#include "kernels/entries.hpp"

namespace bench {
namespace {
const auto entries = entries_for<histogram>(example::histogram, [](const auto& kernel, const histogram& work) {
  weft::buffer<std::uint32_t> bins(histogram::bin_count);
  const auto plan =
      kernel.plan(example::histogram_grid(work.bytes.size()), buffer_like<std::uint8_t>(work.bytes), bins);
  return prepared_plan<histogram>(plan, std::move(bins), work.bins);
});
}  // namespace
}  // namespace bench
