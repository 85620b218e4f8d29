#include "../../examples/kernels/n_body.hpp"

#include "kernels/entries.hpp"

namespace bench {
namespace {
const auto entries = entries_for<n_body>(example::n_body, [](const auto& kernel, const n_body& work) {
  static_assert(example::softening == n_body::softening);
  weft::buffer<example::body> after(work.after.size());
  const auto plan = kernel.plan(weft::grid(after.size()), buffer_like<example::body>(work.before), after, n_body::step);
  return prepared_plan<n_body>(plan, std::move(after), work.after);
});
}  // namespace
}  // namespace bench
