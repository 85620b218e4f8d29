// The driver interface on one OpenCL device, with one in-order queue.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>
#include <weft/opencl/bindings.hpp>
#include <weft/opencl/facts.hpp>
#include <weft/opencl/lifetime.hpp>
#include <weft/runtime/disk_cache.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/launch_limits.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::detail::opencl {
inline std::string describe(const cl::Error& failure) {
  return concat(failure.what(), " gave OpenCL error ", failure.err());
}

class WEFT_SHARED driver final : public detail::driver {
 public:
  explicit driver(cl::Device device) : device_(std::move(device)), facts_(facts_of(device_)) {}

  [[nodiscard]] const device_facts& facts() const override { return facts_; }

  std::unique_ptr<allocation> allocate(std::size_t bytes, memory_kind /*kind*/) override {
    return in_order([&] {
      try {
        auto made = std::make_unique<block>(cl::Buffer(context_, CL_MEM_READ_WRITE, bytes), queue_mutex_);
        // A platform may put off finding room until the first use, when the size would no longer be known.
        queue_.enqueueMigrateMemObjects({made->object}, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
        return made;
      } catch (const cl::Error& failure) {
        const cl_int code = failure.err();
        if (!lacks_memory(code) && code != CL_INVALID_BUFFER_SIZE && code != CL_OUT_OF_RESOURCES) throw;
        fail("out of memory on ", facts_.description, ": no room for ", bytes, " bytes, where one array may take ",
             device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
      }
    });
  }

  void clear(allocation& target, std::size_t bytes) override {
    in_order([&] { queue_.enqueueFillBuffer(buffer_of(target), cl_uchar{0}, 0, bytes); });
  }

  void start_copy(const copy_end& to, const copy_end& from, std::size_t bytes, lane /*on*/) override {
    in_order([&] {
      if (from.memory == nullptr)
        queue_.enqueueWriteBuffer(buffer_of(*to.memory), CL_FALSE, to.offset, bytes, from.host);
      else if (to.memory == nullptr)
        queue_.enqueueReadBuffer(buffer_of(*from.memory), CL_FALSE, from.offset, bytes, const_cast<void*>(to.host));
      else queue_.enqueueCopyBuffer(buffer_of(*from.memory), buffer_of(*to.memory), from.offset, to.offset, bytes);
    });
  }

  /// `fast_math` needs no option: the source has the pragma for contraction. Without -w, PoCL prints warning counts.
  [[nodiscard]] std::string options(const kernel_source& /*source*/) const override {
    return concat("-cl-std=CL1.2 -w",
                  facts_.capabilities.exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  }

  std::string compile(const kernel_source& source) override {
    return building([&] {
      const cl::Program program(context_, source.text);
      build(program, source, own_folder());
      const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
      return seal(std::string(binary.begin(), binary.end()));
    });
  }

  std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) override {
    const auto contents = unseal(binary);
    if (!contents) fail("the binary of kernel ", source.entry, " is damaged");
    return building([&] {
      const cl::Program program(context_, {device_}, cl::Program::Binaries{{contents->begin(), contents->end()}});
      build(program, source);
      auto made = std::make_unique<kernel>(cl::Kernel(program, source.entry.c_str()), queue_mutex_);
      const cl::Kernel& entry = made->object;
      made->largest_group =
          at_most(entry.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_), facts_.capabilities.largest_group);
      // Asked now, since it would count a `local` argument once that is set.
      made->fixed_shared_bytes = static_cast<std::size_t>(entry.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_));
      return made;
    });
  }

  void launch(const loaded_kernel& loaded, const launch_shape& shape,
              std::span<const kernel_argument> arguments) override {
    const auto& own = static_cast<const kernel&>(loaded);
    check_limits(facts_, shape, own.largest_group, own.fixed_shared_bytes);
    const auto threads = [&](std::size_t axis) { return std::size_t{shape.groups[axis]} * shape.group_size[axis]; };
    in_order([&] {
      cl::Kernel entry = own.object;
      for (cl_uint index = 0; const kernel_argument& argument : arguments) {
        if (argument.memory != nullptr) entry.setArg(index++, buffer_of(*argument.memory));
        else if (argument.is_shared) entry.setArg(index++, cl::Local(argument.size));
        else entry.setArg(index++, argument.size, argument.bytes != nullptr ? argument.bytes : &argument.value);
      }
      if (shape.shared_bytes != 0) entry.setArg(static_cast<cl_uint>(arguments.size()), cl::Local(shape.shared_bytes));
      queue_.enqueueNDRangeKernel(entry, cl::NullRange, {threads(0), threads(1), threads(2)},
                                  {shape.group_size[0], shape.group_size[1], shape.group_size[2]});
      queue_.flush();
      if (facts_.is_processor && own.group_sizes_run.insert(shape.group_size).second) {
        // PoCL ends the build at the first launch of each group size, on a thread of its own, which crashes if exit
        // dismantles its compiler.
        queue_.finish();
        lifetime::renew();
      }
    });
  }

  void wait(lane /*on*/) override {
    in_order([&] { queue_.finish(); });
  }

 private:
  using block = holder<allocation, cl::Buffer>;
  struct kernel : holder<loaded_kernel, cl::Kernel> {
    using holder::holder;
    std::size_t fixed_shared_bytes = 0;
    mutable std::set<std::array<unsigned, 3>> group_sizes_run;  ///< guarded by `queue_mutex_`
  };

  static const cl::Buffer& buffer_of(const allocation& held) { return static_cast<const block&>(held).object; }
  static bool lacks_memory(cl_int code) {
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
  }

  /// Calls `work` with the device started, and turns the bindings' exceptions into weft's.
  template <class Work>
  std::invoke_result_t<Work> started(const Work& work) {
    if (lifetime::has_ended()) fail(facts_.description, " cannot be used in a forked child, or once exit has begun");
    try {
      start();
      return work();
    } catch (const cl::Error& failure) {
      fail(lacks_memory(failure.err()) ? "out of memory on " : "on ", facts_.description, ": ", describe(failure));
    }
  }

  /// One thread at a time: a kernel's arguments are shared state until it is enqueued.
  template <class Work>
  std::invoke_result_t<Work> in_order(const Work& work) {
    return started([&] {
      const std::scoped_lock lock(queue_mutex_);
      return work();
    });
  }

  /// Builds run beside other work, except in Oclgrind, which takes one call at a time.
  template <class Work>
  std::invoke_result_t<Work> building(const Work& work) {
    return facts_.description.ends_with("(Oclgrind)") ? in_order(work) : started(work);
  }

  void start() {
    const std::scoped_lock lock(start_mutex_);
    if (queue_() != nullptr) return;
    context_ = cl::Context(device_);
    queue_ = cl::CommandQueue(context_, device_);
    lifetime::watch(queue_);
  }

  /// PoCL builds in a folder named after the source and the options, and removes a file there before it writes it
  /// again. Two processes that build the same kernel then abort, so each build gets an option that no other has.
  [[nodiscard]] std::string own_folder() const {
    if (!facts_.description.ends_with("(Portable Computing Language)")) return {};
    return concat(" -DWEFT_BUILT_AT=", std::chrono::system_clock::now().time_since_epoch().count());
  }

  void build(const cl::Program& program, const kernel_source& source, const std::string& more_options = {}) const {
    try {
      program.build({device_}, (options(source) + more_options).c_str());
    } catch (const cl::BuildError& failure) {
      fail("kernel ", source.entry, " did not build for ", facts_.description, ": ", describe(failure), "\n",
           program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
    }
  }

  cl::Device device_;
  device_facts facts_;
  std::mutex start_mutex_;
  std::recursive_mutex queue_mutex_;
  cl::Context context_;
  cl::CommandQueue queue_;
};
}  // namespace weft::detail::opencl
