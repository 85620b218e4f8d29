// Checks a plan against the interpreter, on every device.
#pragma once

#include <weft/validate/kernel.hpp>
#include <weft/validate/pipeline.hpp>

namespace weft::inline WEFT_BUILD {
/// Runs a plan on the interpreter and on every device, each on copies of its data, and reports races, faults, results
/// that differ and the like. Throws for bad options, and passes on what an external function throws.
template <class Result>
[[nodiscard]] validation_report validate(const plan<Result>& work, const validation_options& options = {}) {
  using trial =
      std::conditional_t<std::is_void_v<Result>, detail::validation::kernel_trial, detail::validation::pipeline_trial>;
  return trial(detail::plan_access::work_of(work), options).run();
}
}  // namespace weft::inline WEFT_BUILD
