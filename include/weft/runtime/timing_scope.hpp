// Which calls of `driver::time` this thread is in.
#pragma once

#include <weft/runtime/driver.hpp>

#include <memory>
#include <utility>

namespace weft::detail {
template <class Watch>
class WEFT_SHARED timing_scope {
 public:
  explicit timing_scope(const driver& device) : device_(&device), outer_(std::exchange(innermost(), this)) {}
  timing_scope(const timing_scope&) = delete;
  timing_scope& operator=(const timing_scope&) = delete;
  ~timing_scope() { innermost() = outer_; }

  [[nodiscard]] static bool is_any_open() { return innermost() != nullptr; }

  /// Calls `visit` with the `watch` of each that times `device`.
  static void each(const driver& device, const auto& visit) {
    for (timing_scope* scope = innermost(); scope != nullptr; scope = scope->outer_)
      if (scope->device_ == &device) visit(scope->watch);
  }

  std::unique_ptr<Watch> watch;  ///< null until the first command

 private:
  static timing_scope*& innermost() {
    static constinit thread_local timing_scope* scope = nullptr;
    return scope;
  }

  const driver* device_;
  timing_scope* outer_;
};
}  // namespace weft::detail
