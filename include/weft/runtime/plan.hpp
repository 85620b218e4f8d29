#pragma once

#include <weft/runtime/job_plan.hpp>

#include <string>
#include <utility>

namespace weft {
namespace detail {
struct bound_launch;
struct plan_access;
}  // namespace detail

/// Work that is bound to its arguments but has not run. It shares buffers and owned ranges, and borrows the rest.
template <class Result>
class [[nodiscard]] plan {
  using bound = std::conditional_t<std::is_void_v<Result>, detail::bound_launch, detail::bound_job>;

 public:
  /// Made by `pipeline.plan(...)` and `kernel.plan(...)`.
  plan(bound work, Result (*runner)(const bound&)) : work_(std::move(work)), runner_(runner) {}

  /// Runs on the data as it is now, and waits. Throws as the terminal or the call would.
  Result run() const { return runner_(work_); }  // NOLINT(modernize-use-nodiscard): it may be run for its stores

  /// The kernels for a GPU, as one translation unit. It needs no device or toolkit.
  [[nodiscard]] std::string source(dialect language) const { return generate(work_, language); }

  /// Where it would run, and the passes that it would make, for people to read.
  [[nodiscard]] std::string explain() const { return explanation(work_); }

 private:
  friend detail::plan_access;

  bound work_;
  Result (*runner_)(const bound&);
};

struct detail::plan_access {
  static const auto& work_of(const auto& plan) { return plan.work_; }
  static auto&& take_work(auto& plan) { return std::move(plan.work_); }
  static auto runner_of(const auto& plan) { return plan.runner_; }
};
}  // namespace weft
