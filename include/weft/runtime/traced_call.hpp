#pragma once

#include <weft/runtime/placement.hpp>
#include <weft/runtime/timeline.hpp>

#include <exception>
#include <string_view>

namespace weft::detail {
/// Notes a direct call in the open traces, unless it is a part of other work.
class traced_call {
 public:
  WEFT_INLINE traced_call(const auto& name, placement place) {
    if (timeline::is_any_open()) [[unlikely]]
      open(name, place);
  }
  WEFT_INLINE ~traced_call() {
    if (own_ != nullptr) [[unlikely]]
      close(own_);
  }
  traced_call(const traced_call&) = delete;
  traced_call& operator=(const traced_call&) = delete;

 private:
  struct opened {
    interval so_far;
    int exceptions;
  };

  WEFT_COLD void open(std::string_view name, placement place) {
    if (timeline::is_in_work) return;
    own_ = new opened{{std::string(name), place.target().name(), monotonic_nanoseconds(), 0, false},
                      std::uncaught_exceptions()};
    timeline::is_in_work = true;
  }

  WEFT_COLD static void close(opened* own) noexcept {
    timeline::is_in_work = false;
    own->so_far.end = monotonic_nanoseconds();
    own->so_far.failed = std::uncaught_exceptions() > own->exceptions;
    timeline::note(std::move(own->so_far));
    delete own;
  }

  opened* own_ = nullptr;
};
}  // namespace weft::detail
