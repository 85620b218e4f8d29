#include "../../examples/kernels/mandelbrot.hpp"

#include "kernels/entries.hpp"

namespace bench {
namespace {
const auto entries = entries_for<mandelbrot>(example::mandelbrot, [](const auto& kernel, const mandelbrot& work) {
  weft::buffer<int> steps(work.steps.size());
  const auto plan = kernel.plan(weft::grid(work.side, work.side), weft::matrix(steps, work.side, work.side),
                                mandelbrot::left, mandelbrot::top, work.pitch, mandelbrot::limit);
  return prepared_plan<mandelbrot>(plan, std::move(steps), work.steps);
});
}  // namespace
}  // namespace bench
