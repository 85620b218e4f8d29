#include "../../examples/kernels/blur.hpp"

#include "kernels/entries.hpp"

namespace bench {
namespace {
const auto entries = entries_for<blur>(example::blur, [](const auto& kernel, const blur& work) {
  weft::buffer<float> blurred(work.blurred.size());
  const auto plan =
      kernel.plan(weft::grid(work.side, work.side), weft::matrix(buffer_like<float>(work.image), work.side, work.side),
                  weft::matrix(blurred, work.side, work.side));
  return prepared_plan<blur>(plan, std::move(blurred), work.blurred);
});
}  // namespace
}  // namespace bench
