// The stand-in runtime's streams and events.
#include <map>
#include <memory>

#include "machine.hpp"

using namespace stand_in;

namespace {
/// One recording of an event.
struct mark {
  stream* line;
  bool is_reached = false;
  std::uint64_t nanoseconds = 0;
};

struct event {
  device* owner;
  std::shared_ptr<mark> last{};
};

std::map<const void*, std::unique_ptr<event>>& events() {
  static auto* const all = new std::map<const void*, std::unique_ptr<event>>;
  return *all;
}

event* find(cudaEvent_t handle) { return events().contains(handle) ? events().at(handle).get() : nullptr; }
}  // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* handle, unsigned flags) {
  return call([&] {
    if (flags != cudaStreamNonBlocking) return cudaErrorNotSupported;
    *handle = reinterpret_cast<cudaStream_t>(&current_device().streams.emplace_back());
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* ordinal) {
  return call([&] {
    for (device& each : devices()) {
      if (handle == cudaStreamLegacy ? &each != &current_device() : each.find(handle) == nullptr) continue;
      *ordinal = static_cast<int>(&each - devices().data());
      return cudaSuccess;
    }
    return cudaErrorInvalidValue;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return call_on(handle, [](device& owner, stream& line) { return owner.finish(line); });
}

/// Nothing runs beside the host here, so a question has the stream run, as a wait would.
cudaError_t cudaStreamQuery(cudaStream_t handle) { return cudaStreamSynchronize(handle); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned flags) {
  return call([&] {
    if (flags != cudaEventDefault) return cudaErrorNotSupported;
    auto made = std::make_unique<event>(event{&current_device()});
    *handle = reinterpret_cast<cudaEvent_t>(made.get());
    events()[*handle] = std::move(made);
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return call([&] { return events().erase(handle) != 0 ? cudaSuccess : cudaErrorInvalidResourceHandle; });
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t on) {
  return call_on(on, [&](device& owner, stream& line) {
    event* const own = find(handle);
    if (own == nullptr || own->owner != &owner) return cudaErrorInvalidResourceHandle;
    own->last = std::make_shared<mark>(mark{&line});
    line.pending.emplace_back([&owner, made = own->last] {
      made->is_reached = true;
      made->nanoseconds = owner.nanoseconds;
      return fault{};
    });
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return call([&] {
    const event* const own = find(handle);
    if (own == nullptr) return cudaErrorInvalidResourceHandle;
    return own->last ? own->owner->finish(*own->last->line, [&] { return own->last->is_reached; }) : cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] {
    const event *const first = find(start), *const second = find(end);
    if (first == nullptr || second == nullptr || !first->last || !second->last || first->owner != second->owner)
      return cudaErrorInvalidResourceHandle;
    if (!first->last->is_reached || !second->last->is_reached) return cudaErrorNotReady;
    *milliseconds = static_cast<float>(second->last->nanoseconds - first->last->nanoseconds) / 1e6F;
    return cudaSuccess;
  });
}
