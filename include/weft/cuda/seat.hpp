// A stream of its own for a resident kernel.
#pragma once

#include <weft/cuda/kernel.hpp>
#include <weft/cuda/residents.hpp>
#include <weft/runtime/seating.hpp>

namespace weft::detail::cuda {
class seat final : public detail::seat {
 public:
  /// Streams share eight of the device's queues by default, of which this leaves two for other work.
  static constexpr unsigned most = 6;

  seat(context& on, const device_facts& facts, seating<cudaStream_t>& home, cudaStream_t stream)
      : owner_(on), facts_(facts), home_(home), stream_(stream) {}
  ~seat() override {
    residents::remove(this);
    home_.give_back(stream_);
  }

  bool start(const command& given, std::atomic_ref<std::uint32_t> leave) override {
    return owner_.enter([&] {
      return residents::admit(this, leave, [&] {
        static_cast<const kernel&>(*given.kernel).launch(facts_, given.shape, given.arguments, stream_);
      });
    });
  }

  bool has_ended() override {
    return owner_.enter([&] {
      const cudaError_t status = cudart().query_stream(stream_);
      if (status != cudaErrorNotReady) owner_.check(status, "run a resident kernel");
      return !failed(status);
    });
  }

  void wait() override {
    owner_.enter([&] { owner_.check(cudart().synchronize(stream_), "run a resident kernel"); });
  }

 private:
  context& owner_;
  const device_facts& facts_;
  seating<cudaStream_t>& home_;
  cudaStream_t stream_;
};
}  // namespace weft::detail::cuda
