// What queued work has thrown, and whether anyone has been told.
#pragma once

#include <weft/core/error.hpp>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>

namespace weft::detail {
/// One while any task has not finished, and one for each failure that nobody has been told of. At 0, nothing needs a
/// lock.
WEFT_SHARED inline constinit std::atomic<std::size_t> unsettled_work = 0;

/// Tasks are numbered from 1, in the order of their submission.
WEFT_SHARED inline constinit std::atomic<std::uint64_t> last_task_number = 0;

/// What one task threw. Those that depend on it share this.
class WEFT_SHARED failure {
 public:
  using pointer = std::shared_ptr<failure>;

  failure(std::exception_ptr thrown, std::uint64_t task) : cause(std::move(thrown)), origin(task) { ++unsettled_work; }
  failure(const failure&) = delete;
  failure& operator=(const failure&) = delete;
  ~failure() { settle(); }

  /// With no memory for another, it gives the `spare`, which must have been called before.
  static pointer of(std::exception_ptr thrown, std::uint64_t task) noexcept {
    try {
      return std::make_shared<failure>(std::move(thrown), task);
    } catch (const std::bad_alloc&) {
      spare()->reopen();
      return spare();
    }
  }

  static const pointer& spare() {
    static const auto* const only = [] {
      const error thrown("weft: out of memory on the host, for queued work");
      auto* const made = new pointer(std::make_shared<failure>(std::make_exception_ptr(thrown), 0));
      (*made)->settle();
      return made;
    }();
    return *only;
  }

  const std::exception_ptr cause;
  const std::uint64_t origin;
  std::atomic<bool> is_abandoned = false;  ///< by its queue, so the host ranges that it spoiled may be gone

  [[nodiscard]] bool is_news() const { return told_after_ == never_told; }
  /// Whether someone had been told when that task was submitted.
  [[nodiscard]] bool was_known_to(std::uint64_t task) const { return told_after_ < task; }

  void settle() {
    if (std::uint64_t untold = never_told; told_after_.compare_exchange_strong(untold, last_task_number))
      --unsettled_work;
  }
  [[noreturn]] void report() {
    settle();
    std::rethrow_exception(cause);
  }

 private:
  static constexpr std::uint64_t never_told = UINT64_MAX;

  void reopen() {
    if (told_after_.exchange(never_told) != never_told) ++unsettled_work;
  }

  std::atomic<std::uint64_t> told_after_ = never_told;
};
}  // namespace weft::detail
