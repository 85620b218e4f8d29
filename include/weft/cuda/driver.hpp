// The driver interface on one CUDA device.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>
#include <weft/cuda/compiler.hpp>
#include <weft/cuda/context.hpp>
#include <weft/cuda/facts.hpp>
#include <weft/cuda/graph.hpp>
#include <weft/cuda/kernel.hpp>
#include <weft/cuda/memory.hpp>
#include <weft/cuda/seat.hpp>
#include <weft/cuda/signatures.hpp>
#include <weft/cuda/watch.hpp>
#include <weft/runtime/disk_cache.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/launch_limits.hpp>
#include <weft/runtime/timing_scope.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::detail::cuda {
class WEFT_SHARED driver final : public detail::driver {
 public:
  /// The main lane is the `borrowed` stream, if there is one.
  driver(int ordinal, const cudaDeviceProp& device, architecture target, cudaStream_t borrowed = nullptr)
      : context_(ordinal, device.memoryPoolsSupported != 0, borrowed),
        facts_(facts_of(ordinal, device)),
        target_(target) {}

  [[nodiscard]] const device_facts& facts() const override { return facts_; }
  context& own_context() { return context_; }

  std::unique_ptr<allocation> allocate(std::size_t bytes, memory_kind kind) override {
    if (kind == memory_kind::host_visible && !facts_.capabilities.host_visible_memory)
      fail(facts_.description, " has no host-visible memory");
    const std::size_t capacity = kind == memory_kind::device ? facts_.memory_bytes : physical_memory();
    auto made = std::make_unique<block>(context_);
    if (bytes <= capacity && context_.enter([&] { return made->allocate(bytes, kind); })) return made;
    fail("out of memory on ", facts_.description, ": no room for ", bytes, " bytes, of ", capacity, " in all");
  }

  std::unique_ptr<allocation> part_of(const allocation& whole, std::size_t offset, std::size_t /*bytes*/) override {
    auto made = std::make_unique<block>(context_);
    made->address = address_of(whole) + offset;
    if (whole.host_address != nullptr) made->host_address = static_cast<char*>(whole.host_address) + offset;
    return made;
  }

  void clear(allocation& target, std::size_t bytes) override {
    context_.enter([&] { context_.check(cudart().fill(address_of(target), 0, bytes, timed(lane::main)), "clear"); });
  }

  void start_copy(const copy_end& to, const copy_end& from, std::size_t bytes, lane on) override {
    context_.enter([&] {
      context_.check(cudart().copy(address_of(to), address_of(from), bytes, cudaMemcpyDefault, timed(on)), "copy");
    });
  }

  [[nodiscard]] std::string options(const kernel_source& source) const override {
    std::string line;
    for (const std::string& option : compiler_options(source, target_)) line += line.empty() ? option : ' ' + option;
    return line;
  }

  std::string compile(const kernel_source& source) override { return seal(cuda::compile(source, target_)); }

  std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) override {
    const residents::absence alone;
    return context_.enter([&] { return std::make_unique<kernel>(library_of(source, binary), source.entry, facts_); });
  }

  compiled_source compile_all(const kernel_source& source) override {
    std::string ptx;
    compiled_source build{{}, seal(cuda::compile(source, target_, &ptx))};
    build.kernels = signatures_in(ptx);
    measure_types(build.kernels, [&](const std::string& more) -> std::string_view {
      cuda::compile({source.text + more, {}}, {target_.number, true}, &ptx);
      return ptx;
    });
    tell_overloads_apart(build.kernels);
    return build;
  }

  std::vector<std::unique_ptr<loaded_kernel>> load_all(const kernel_source& source,
                                                       const compiled_source& build) override {
    const residents::absence alone;
    return context_.enter([&] {
      const std::shared_ptr<const library> home = library_of(source, build.binary);
      std::vector<std::unique_ptr<loaded_kernel>> all;
      for (const kernel_signature& each : build.kernels)
        all.push_back(std::make_unique<kernel>(home, each.entry, facts_));
      return all;
    });
  }

  void launch(const loaded_kernel& loaded, const launch_shape& shape,
              std::span<const kernel_argument> arguments) override {
    check_limits(facts_, shape, loaded.largest_group, loaded.fixed_shared_bytes);
    context_.enter([&] { static_cast<const kernel&>(loaded).launch(facts_, shape, arguments, timed(lane::main)); });
  }

  void replay(std::span<const command> commands, std::unique_ptr<recording_of_commands>& kept) override {
    if (commands.empty()) return;
    for (const command& each : commands)
      check_limits(facts_, each.shape, each.kernel->largest_group, each.kernel->fixed_shared_bytes);
    context_.enter([&] {
      if (kept && static_cast<graph&>(*kept).has_kernels_of(commands)) {
        static_cast<graph&>(*kept).update(facts_, commands);
      } else {
        auto made = std::make_unique<graph>(context_);
        made->build(facts_, commands);
        kept = std::move(made);
      }
      timed(lane::main);
      static_cast<graph&>(*kept).launch();
    });
  }

  std::unique_ptr<stopwatch> time(const callback<void()>& work) override {
    timing_scope<watch> scope(*this);
    work();
    if (scope.watch) context_.enter([&] { scope.watch->stop(); });
    return std::move(scope.watch);
  }

  void wait(lane on) override {
    context_.enter([&] {
      timing_scope<watch>::each(*this, [](const std::unique_ptr<watch>& each) {
        if (each) each->stop();
      });
      context_.check(cudart().synchronize(context_.stream(on)), "finish its work");
    });
  }

  std::unique_ptr<detail::seat> take_seat() override {
    cudaStream_t stream = context_.enter([&] {
      return seats_.take(std::min(facts_.compute_units - 1, seat::most), [&] { return context_.make_stream(); });
    });
    return stream != nullptr ? std::make_unique<seat>(context_, facts_, seats_, stream) : nullptr;
  }

 private:
  /// The stream for a command, with the watches of this thread running on it.
  cudaStream_t timed(lane on) {
    timing_scope<watch>::each(*this, [&](std::unique_ptr<watch>& each) {
      if (!each) each = std::make_unique<watch>(context_, on);
      each->run();
    });
    return context_.stream(on);
  }

  [[nodiscard]] std::shared_ptr<const library> library_of(const kernel_source& source,
                                                          const std::string& binary) const {
    // The runtime takes no size, so it would read past the end of a binary that was cut off.
    const auto code = unseal(binary);
    if (!code) fail("the binary of ", source.label(), " is damaged");
    auto made = std::make_shared<library>(context_);
    cudaLibrary_t handle = nullptr;
    context_.check(cudart().load(&handle, code->data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
                   ("load " + source.label()).c_str());
    made->handle = handle;
    return made;
  }

  context context_;
  device_facts facts_;
  architecture target_;
  seating<cudaStream_t> seats_;
};
}  // namespace weft::detail::cuda
