// Times commands by an event on either side of them.
#pragma once

#include <weft/cuda/context.hpp>

#include <cstdint>
#include <utility>

namespace weft::detail::cuda {
class WEFT_SHARED watch final : public stopwatch {
 public:
  watch(context& owner, lane on) : owner_(owner), lane_(on) {}
  watch(const watch&) = delete;
  watch& operator=(const watch&) = delete;
  ~watch() override {
    for (cudaEvent_t event : {start_, end_})
      if (event != nullptr) owner_.clean_up([&] { return cudart().destroy_event(event); });
  }

  /// Comes before each command. This and `stop` are called within `context::enter`.
  void run() {
    if (start_ == nullptr) record(start_);
    is_running_ = true;
  }

  /// Comes after the last command, and before a wait, so that the host's time after it is left out.
  void stop() {
    if (std::exchange(is_running_, false)) record(end_);
  }

  std::uint64_t nanoseconds() override {
    return owner_.enter([&] {
      float milliseconds = 0;
      owner_.check(cudart().await_event(end_), "finish its work");
      owner_.check(cudart().elapsed(&milliseconds, start_, end_), "read its clock");
      return static_cast<std::uint64_t>(double{milliseconds} * 1e6);
    });
  }

 private:
  void record(cudaEvent_t& event) {
    if (event == nullptr) {
      cudaEvent_t made = nullptr;
      owner_.check(cudart().create_event(&made, cudaEventDefault), "make an event");
      event = made;
    }
    owner_.check(cudart().record_event(event, owner_.stream(lane_)), "record an event");
  }

  context& owner_;
  lane lane_;
  cudaEvent_t start_ = nullptr, end_ = nullptr;
  bool is_running_ = false;
};
}  // namespace weft::detail::cuda
