// The driver interface on one CUDA device, with one stream.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>
#include <weft/cuda/compiler.hpp>
#include <weft/cuda/context.hpp>
#include <weft/cuda/facts.hpp>
#include <weft/cuda/libraries.hpp>
#include <weft/runtime/disk_cache.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/launch_limits.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::detail::cuda {
struct block final : allocation {
  explicit block(const context& on) : owner(&on) {}
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  ~block() override {
    if (address == nullptr) return;
    owner->clean_up([&] {
      if (owner->pool() != nullptr) return cudart().release_to_pool(address, owner->stream());
      failed(cudart().synchronize(owner->stream()));
      return cudart().release(address);
    });
  }

  const context* owner;
  void* address = nullptr;
};

struct kernel final : loaded_kernel {
  explicit kernel(const context& on) : owner(&on) {}
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  ~kernel() override {
    if (library == nullptr) return;
    owner->clean_up([&] {
      failed(cudart().synchronize(owner->stream()));  // it may still be running
      return cudart().unload(library);
    });
  }

  const context* owner;
  cudaLibrary_t library = nullptr;
  cudaKernel_t entry = nullptr;
  std::size_t fixed_shared_bytes = 0;
  mutable std::atomic<bool> has_opted_in = false;  ///< to more shared memory than a kernel can declare
};

class WEFT_SHARED driver final : public detail::driver {
 public:
  driver(int ordinal, const cudaDeviceProp& device, int driver_version, architecture target)
      : context_(ordinal, device.memoryPoolsSupported != 0),
        facts_(facts_of(device, driver_version)),
        target_(target),
        capacity_(device.totalGlobalMem) {}

  [[nodiscard]] const device_facts& facts() const override { return facts_; }

  std::unique_ptr<allocation> allocate(std::size_t bytes, memory_kind /*kind*/) override {
    auto made = std::make_unique<block>(context_);
    if (bytes <= capacity_) made->address = context_.enter([&] { return find_room(bytes); });
    if (made->address != nullptr) return made;
    fail("out of memory on ", facts_.description, ": no room for ", bytes, " bytes, of ", capacity_, " in all");
  }

  void clear(allocation& target, std::size_t bytes) override {
    context_.enter([&] { context_.check(cudart().fill(address_of(target), 0, bytes, context_.stream()), "clear"); });
  }

  void start_copy(const copy_end& to, const copy_end& from, std::size_t bytes, lane /*on*/) override {
    const auto address = [](const copy_end& end) {
      return end.memory != nullptr ? static_cast<char*>(address_of(*end.memory)) + end.offset
                                   : const_cast<void*>(end.host);
    };
    const cudaMemcpyKind kind = from.memory == nullptr ? cudaMemcpyHostToDevice
                                : to.memory == nullptr ? cudaMemcpyDeviceToHost
                                                       : cudaMemcpyDeviceToDevice;
    context_.enter(
        [&] { context_.check(cudart().copy(address(to), address(from), bytes, kind, context_.stream()), "copy"); });
  }

  [[nodiscard]] std::string options(const kernel_source& source) const override {
    std::string line;
    for (const std::string& option : compiler_options(source, target_)) line += line.empty() ? option : ' ' + option;
    return line;
  }

  std::string compile(const kernel_source& source) override { return seal(cuda::compile(source, target_)); }

  std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) override {
    // The runtime takes no size, so it would read past the end of a binary that was cut off.
    const auto code = unseal(binary);
    if (!code) fail("the binary of kernel ", source.entry, " is damaged");
    return context_.enter([&] {
      const std::string action = "load kernel " + source.entry;
      cudaLibrary_t library = nullptr;
      context_.check(cudart().load(&library, code->data(), nullptr, nullptr, 0, nullptr, nullptr, 0), action.c_str());
      auto made = std::make_unique<kernel>(context_);
      made->library = library;
      context_.check(cudart().get_kernel(&made->entry, library, source.entry.c_str()), action.c_str());
      // Loading is lazy. Asking for the attributes forces it, so that a binary for another device fails here.
      cudaFuncAttributes attributes{};
      context_.check(cudart().kernel_attributes(&attributes, made->entry), action.c_str());
      made->largest_group =
          std::min(static_cast<unsigned>(attributes.maxThreadsPerBlock), facts_.capabilities.largest_group);
      made->fixed_shared_bytes = attributes.sharedSizeBytes;
      return made;
    });
  }

  void launch(const loaded_kernel& loaded, const launch_shape& shape,
              std::span<const kernel_argument> arguments) override {
    const auto& own = static_cast<const kernel&>(loaded);
    check_limits(facts_, shape, own.largest_group, own.fixed_shared_bytes);
    // The runtime only reads through these, and takes as many bytes as each parameter has.
    std::vector<void*> values;
    values.reserve(arguments.size());
    for (const kernel_argument& argument : arguments) {
      const void* value = argument.bytes != nullptr ? argument.bytes : &argument.value;
      if (argument.memory != nullptr) value = &static_cast<const block*>(argument.memory)->address;
      values.push_back(const_cast<void*>(value));
    }
    context_.enter([&] {
      if (own.fixed_shared_bytes + shape.shared_bytes > facts_.fixed_shared_bytes) opt_in(own);
      const dim3 groups(shape.groups[0], shape.groups[1], shape.groups[2]);
      const dim3 threads(shape.group_size[0], shape.group_size[1], shape.group_size[2]);
      context_.check(cudart().launch(own.entry, groups, threads, values.data(), shape.shared_bytes, context_.stream()),
                     "launch a kernel");
    });
  }

  void wait(lane /*on*/) override {
    context_.enter([&] { synchronize(); });
  }

 private:
  static void* address_of(const allocation& held) { return static_cast<const block&>(held).address; }

  void synchronize() const { context_.check(cudart().synchronize(context_.stream()), "finish its work"); }

  /// Asks for all the shared memory that there is, so that one thread's launch never lowers the limit of another's.
  void opt_in(const kernel& own) const {
    if (own.has_opted_in) return;
    const auto bytes = static_cast<int>(facts_.capabilities.shared_bytes - own.fixed_shared_bytes);
    context_.check(cudart().set_kernel_attribute(own.entry, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                   "give a kernel more shared memory");
    own.has_opted_in = true;
  }

  /// Null if there is none.
  [[nodiscard]] void* find_room(std::size_t bytes) const {
    if (void* const address = try_allocate(bytes); address != nullptr || context_.pool() == nullptr) return address;
    synchronize();  // a pool can give back only what it has seen to be free
    context_.check(cudart().trim_pool(context_.pool(), 0), "trim its memory pool");
    return try_allocate(bytes);
  }

  [[nodiscard]] void* try_allocate(std::size_t bytes) const {
    void* address = nullptr;
    const cudaError_t status = context_.pool() != nullptr
                                   ? cudart().allocate_from_pool(&address, bytes, context_.pool(), context_.stream())
                                   : cudart().allocate(&address, bytes);
    if (status != cudaErrorMemoryAllocation) context_.check(status, "allocate");
    return failed(status) ? nullptr : address;
  }

  context context_;
  device_facts facts_;
  architecture target_;
  std::size_t capacity_;
};
}  // namespace weft::detail::cuda
