#include "../../examples/kernels/vector_add.hpp"

#include "kernels/entries.hpp"

namespace bench {
namespace {
const auto entries = entries_for<vector_add>(example::vector_add, [](const auto& kernel, const vector_add& work) {
  weft::buffer<float> sum(work.sum.size());
  const auto plan = kernel.plan(weft::grid(sum.size()), buffer_like<float>(work.a), buffer_like<float>(work.b), sum);
  return prepared_plan<vector_add>(plan, std::move(sum), work.sum);
});

const entry<vector_add> pipeline{"cpu", "weft_pipeline", [](const vector_add& work) {
                                   weft::buffer<float> sum(work.sum.size());
                                   const auto plan = weft::from(buffer_like<float>(work.a), buffer_like<float>(work.b))
                                                         .on(weft::device("cpu"))
                                                         .select([](auto a, auto b) { return a + b; })
                                                         .plan(weft::into(sum));
                                   return prepared_plan<vector_add>(plan, std::move(sum), work.sum);
                                 }};
}  // namespace
}  // namespace bench
