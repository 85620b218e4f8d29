#pragma once

#include <weft/core/share.hpp>

#include <cstddef>

namespace weft::detail {
/// As `std::function`, for a function that is called as const. The operators have about a hundred, and with
/// `std::function` they made a twentieth of the work of parsing weft.
template <class Signature>
class callback;

template <class Result, class... Parameters>
class callback<Result(Parameters...)> {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  callback(std::nullptr_t = nullptr) {}

  template <class Function>
  callback(Function function)
      : function_(&owner_.emplace<Function>(static_cast<Function&&>(function))),
        call_([](const void* own, Parameters... arguments) {
          return static_cast<Result>((*static_cast<const Function*>(own))(arguments...));
        }) {}
  // NOLINTEND(google-explicit-constructor)

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Parameters... arguments) const { return call_(function_, arguments...); }

 private:
  share owner_;
  const void* function_ = nullptr;
  Result (*call_)(const void*, Parameters...) = nullptr;
};
}  // namespace weft::detail
