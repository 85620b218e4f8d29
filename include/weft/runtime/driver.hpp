// What a GPU back end supplies: allocate, copy, compile, launch and wait. All else is written once, above this.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/platform.hpp>
#include <weft/core/scalar.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {
/// A block of a device's memory, aligned to 128 bytes or more. It may be destroyed on any thread, even after `main`.
class WEFT_SHARED allocation {
 public:
  virtual ~allocation() = default;
};

/// A kernel that is ready to launch.
class WEFT_SHARED loaded_kernel {
 public:
  virtual ~loaded_kernel() = default;

  unsigned largest_group =
      1;  ///< the most threads in a group: fewer than the device allows, if they need many registers
};

struct kernel_source {
  std::string text;
  std::string entry;  ///< the name of its one kernel
  bool fast_math = false;
};

/// An array if `memory` is set, else a scalar of `size` bytes: the low bytes of `value`.
struct kernel_argument {
  const allocation* memory = nullptr;
  bits value = 0;
  std::size_t size = 0;
};

struct launch_shape {
  std::array<unsigned, 3> groups{1, 1, 1}, group_size{1, 1, 1};
  /// Shared memory that is sized at launch. On CUDA it is the `extern __shared__` array. On OpenCL, unless this is 0,
  /// the kernel has one more parameter than the launch has arguments: the last, a `local` pointer.
  std::size_t shared_bytes = 0;
};

struct device_facts {
  dialect language = dialect::opencl;
  std::string description;  ///< for people: the model and the platform
  std::string identity;     ///< the device, the driver and the compiler, with versions: all that a binary depends on
  device_capabilities capabilities;
  bool is_processor = false;  ///< a CPU, which wants long runs of rows for each thread
  unsigned compute_units = 1;
  std::array<unsigned, 3> largest_group_size{1, 1, 1};  ///< in each dimension; the capabilities limit the product
  std::array<unsigned, 3> most_groups{1, 1, 1};         ///< in each dimension of one launch
  std::size_t fixed_shared_bytes = 0;                   ///< the most shared memory that a kernel's source can declare
};

/// One device. Any thread may call any function; work runs in the order of the calls. Each failure is a `weft::error`.
/// A driver is never destroyed. No size or count that it is given is zero.
class WEFT_SHARED driver {
 public:
  virtual ~driver() = default;

  /// Known without starting the device, so that listing devices is cheap.
  [[nodiscard]] virtual const device_facts& facts() const = 0;

  /// If there is no room, the error says "out of memory" and gives `bytes`.
  virtual std::unique_ptr<allocation> allocate(std::size_t bytes) = 0;
  virtual void clear(allocation& memory, std::size_t bytes) = 0;
  virtual void copy(allocation& to, const allocation& from, std::size_t bytes) = 0;
  /// Returns when `from` may be changed.
  virtual void upload(allocation& to, const void* from, std::size_t bytes) = 0;
  /// Returns when `to` holds the data, as all earlier work left it.
  virtual void download(void* to, const allocation& from, std::size_t offset, std::size_t bytes) = 0;

  /// The compiler's options for `source`.
  [[nodiscard]] virtual std::string options(const kernel_source& source) const = 0;
  /// A binary that `load` takes, in this process or another. The error for bad source carries the compiler's log.
  virtual std::string compile(const kernel_source& source) = 0;
  virtual std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) = 0;

  /// A shape over the limits of the device or the kernel is an error that leaves the device usable.
  virtual void launch(const loaded_kernel& kernel, const launch_shape& shape,
                      std::span<const kernel_argument> arguments) = 0;
  virtual void wait() = 0;
};

/// What a back end finds on this machine.
struct discovery {
  std::vector<std::unique_ptr<driver>> drivers;
  std::string reason;  ///< why there are none, if so
};
}  // namespace weft::detail
