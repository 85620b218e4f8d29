// The driver interface on one OpenCL device.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>
#include <weft/opencl/context.hpp>
#include <weft/opencl/kernel.hpp>
#include <weft/opencl/seat.hpp>
#include <weft/opencl/signatures.hpp>
#include <weft/opencl/watch.hpp>
#include <weft/runtime/disk_cache.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/launch_limits.hpp>
#include <weft/runtime/timing_scope.hpp>

#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail::opencl {
class WEFT_SHARED driver final : public detail::driver {
 public:
  explicit driver(cl::Device device, cl::CommandQueue borrowed = {})
      : context_(std::move(device), std::move(borrowed)) {}

  [[nodiscard]] const device_facts& facts() const override { return context_.facts; }
  context& own_context() { return context_; }

  std::unique_ptr<allocation> allocate(std::size_t bytes, memory_kind kind) override {
    if (kind == memory_kind::host_visible && !facts().capabilities.host_visible_memory)
      fail(facts().description, " has no host-visible memory");
    return allocate_by(bytes, [&](block& made) {
      if (kind == memory_kind::host_visible) made.allocate_pointer(bytes, false);
      else made.allocate_buffer(bytes, kind == memory_kind::pinned);
    });
  }

  std::unique_ptr<allocation> allocate_by(std::size_t bytes, const auto& find_room) {
    return context_.enter([&] {
      try {
        if (bytes > facts().memory_bytes) throw cl::Error(CL_INVALID_BUFFER_SIZE);  // a platform's rounding could wrap
        auto made = std::make_unique<block>(context_);
        find_room(*made);
        return made;
      } catch (const cl::Error& failure) {
        const cl_int code = failure.err();
        if (!lacks_memory(code) && code != CL_INVALID_BUFFER_SIZE && code != CL_OUT_OF_RESOURCES) throw;
        fail("out of memory on ", facts().description, ": no room for ", bytes, " bytes, where one array may take ",
             facts().largest_allocation);
      }
    });
  }

  std::unique_ptr<allocation> part_of(const allocation& whole, std::size_t offset, std::size_t bytes) override {
    return context_.enter([&] {
      auto made = std::make_unique<block>(context_);
      made->become_part_of(block_of(whole), offset, bytes);
      return made;
    });
  }

  void clear(allocation& target, std::size_t bytes) override {
    context_.enter(
        [&] { give("a fill", [&](cl_event* event) { return block_of(target).start_clearing(bytes, event); }); });
  }

  void start_copy(const copy_end& to, const copy_end& from, std::size_t bytes, lane on) override {
    context_.enter([&] {
      give("a copy", [&](cl_event* event) { return enqueue_copy(context_, to, from, bytes, on, event); });
      check(clFlush(context_.queue(on)), "clFlush");
    });
  }

  /// `fast_math` needs no option: the source has the pragma for contraction. Without -w, PoCL prints warning counts.
  [[nodiscard]] std::string options(const kernel_source& /*source*/) const override {
    return concat("-cl-std=CL1.2 -w",
                  facts().capabilities.exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  }

  std::string compile(const kernel_source& source) override {
    return context_.enter([&] { return binary_of(from_source(source)); });
  }

  std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) override {
    return context_.enter([&] { return kernel_in(from_binary(source, binary), source.entry); });
  }

  compiled_source compile_all(const kernel_source& source) override {
    return context_.enter([&] {
      const cl::Program program = from_source(source, " -cl-kernel-arg-info");
      compiled_source build{signatures_in(program, context_.device), {}};
      if (build.kernels.empty()) return build;
      build.binary = binary_of(program);
      measure_types(build.kernels, context_.device,
                    [&](const std::string& more) { return from_source({source.text + more, {}}); });
      return build;
    });
  }

  std::vector<std::unique_ptr<loaded_kernel>> load_all(const kernel_source& source,
                                                       const compiled_source& build) override {
    return context_.enter([&] {
      const cl::Program program = from_binary(source, build.binary);
      std::vector<std::unique_ptr<loaded_kernel>> all;
      for (const kernel_signature& each : build.kernels) all.push_back(kernel_in(program, each.entry));
      return all;
    });
  }

  void launch(const loaded_kernel& loaded, const launch_shape& shape,
              std::span<const kernel_argument> arguments) override {
    const auto& own = static_cast<const kernel&>(loaded);
    check_limits(facts(), shape, own.largest_group, own.fixed_shared_bytes);
    context_.enter([&] {
      if (enqueue(own, shape, arguments)) {
        // PoCL ends the build at the first launch of each group size, on a thread of its own, which crashes if exit
        // dismantles its compiler.
        check(clFinish(context_.queue(lane::main)), "clFinish");
        lifetime::renew();
      }
      // A platform may hold commands back until a flush, which can cost it a system call. So the first launch after a
      // wait starts at once, and the others in ever larger batches, which the device's backlog hides.
      if (std::has_single_bit(launches_since_wait_.fetch_add(1, std::memory_order_relaxed) + 1))
        check(clFlush(context_.queue(lane::main)), "clFlush");
    });
  }

  std::unique_ptr<stopwatch> time(const callback<void()>& work) override {
    timing_scope<watch> scope(*this);
    work();
    return std::move(scope.watch);
  }

  void wait(lane on) override {
    if (on == lane::main) launches_since_wait_.store(0, std::memory_order_relaxed);
    context_.enter([&] { check(clFinish(context_.queue(on)), "clFinish"); });
  }

  /// PoCL gives each group one thread of its pool, and runs different queues' commands at once.
  std::unique_ptr<detail::seat> take_seat() override {
    cl_command_queue queue = context_.enter([&] {
      return seats_.take(facts().compute_units - 1, [&] {
        const cl::CommandQueue made(context_.handle(), context_.device);
        drain_at_exit(made);
        return made();
      });
    });
    if (queue == nullptr) return nullptr;
    return std::make_unique<seat>(context_, seats_, queue);
  }

 private:
  /// Has `enqueue` give one command, with an event only if it is timed.
  void give(const char* action, const auto& enqueue) {
    if (!timing_scope<watch>::is_any_open() || !context_.has_clock()) return check(enqueue(nullptr), action);
    cl::Event event;
    check(enqueue(&event()), action);
    timing_scope<watch>::each(*this, [&](std::unique_ptr<watch>& each) {
      if (each) each->extend_to(event());
      else each = std::make_unique<watch>(context_, event());
    });
  }

  /// Tells whether a processor meets this size of group for the first time.
  bool enqueue(const kernel& own, const launch_shape& shape, std::span<const kernel_argument> arguments) {
    const std::scoped_lock lock(own.mutex);
    give("clEnqueueNDRangeKernel",
         [&](cl_event* event) { return own.enqueue(shape, arguments, context_.queue(lane::main), event); });
    return facts().is_processor && own.group_sizes_run.insert(shape.group_size).second;
  }

  /// PoCL builds in a folder named after the source and the options, and removes a file there before it writes it
  /// again. Two processes that build the same kernel then abort, so each build gets an option that no other has.
  [[nodiscard]] std::string own_folder() const {
    if (facts().platform != "Portable Computing Language") return {};
    return concat(" -DWEFT_BUILT_AT=", std::chrono::system_clock::now().time_since_epoch().count());
  }

  void build(const cl::Program& program, const kernel_source& source, const std::string& more_options = {}) const {
    try {
      program.build({context_.device}, (options(source) + more_options).c_str());
    } catch (const cl::BuildError& failure) {
      fail(source.label(), " did not build for ", facts().description, ": ", describe(failure), "\n",
           program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context_.device));
    }
  }

  [[nodiscard]] cl::Program from_source(const kernel_source& source, const std::string& more_options = {}) const {
    cl::Program program(context_.handle(), source.text);
    build(program, source, more_options + own_folder());
    return program;
  }

  [[nodiscard]] cl::Program from_binary(const kernel_source& source, const std::string& binary) const {
    const auto contents = unseal(binary);
    if (!contents) fail("the binary of ", source.label(), " is damaged");
    cl::Program program(context_.handle(), {context_.device},
                        cl::Program::Binaries{{contents->begin(), contents->end()}});
    build(program, source);
    return program;
  }

  /// A borrowed queue's context may have other devices, for which nothing was built.
  static std::string binary_of(const cl::Program& program) {
    for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>())
      if (!binary.empty()) return seal(std::string(binary.begin(), binary.end()));
    throw cl::Error(CL_INVALID_PROGRAM_EXECUTABLE, "asking for a binary");
  }

  std::unique_ptr<loaded_kernel> kernel_in(const cl::Program& program, const std::string& name) {
    cl::Kernel entry(program, name.c_str());
    auto made = std::make_unique<kernel>(context_);
    made->largest_group =
        at_most(entry.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(context_.device), facts().capabilities.largest_group);
    // Asked now, since it would count a `local` argument once that is set.
    made->fixed_shared_bytes =
        static_cast<std::size_t>(entry.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(context_.device));
    made->entry = std::exchange(entry(), nullptr);
    return made;
  }

  context context_;
  seating<cl_command_queue> seats_;
  std::atomic<unsigned> launches_since_wait_ = 0;
};
}  // namespace weft::detail::opencl
