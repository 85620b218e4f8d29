// What a GPU back end supplies: allocate, copy, compile, launch and wait. All else is written once, above this.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/platform.hpp>
#include <weft/core/scalar.hpp>
#include <weft/runtime/pool.hpp>
#include <weft/runtime/signature.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {
/// A kernel that is ready to launch.
class WEFT_SHARED loaded_kernel {
 public:
  virtual ~loaded_kernel() = default;

  /// The most threads in a group: fewer than the device allows, if they need many registers.
  unsigned largest_group = 1;
  std::size_t fixed_shared_bytes = 0;
};

struct kernel_source {
  std::string text;
  std::string entry;  ///< the name of the kernel to load; empty for hand-written source
  bool fast_math = false;

  /// For errors.
  [[nodiscard]] std::string label() const { return entry.empty() ? "a program" : "kernel " + entry; }
};

/// An array if `memory` is set, else a value of `size` bytes: those at `bytes` if that is set, or the low ones of
/// `value`. On OpenCL, one that `is_shared` is a `local` pointer to `size` bytes.
struct kernel_argument {
  const allocation* memory = nullptr;
  bits value = 0;
  std::size_t size = 0;
  const void* bytes = nullptr;
  bool is_shared = false;
  bool is_only_read = false;  ///< an array that the kernel does not write, so launches that share it need no order
};

struct launch_shape {
  std::array<unsigned, 3> groups{1, 1, 1}, group_size{1, 1, 1};
  /// Shared memory that is sized at launch. On CUDA it is the `extern __shared__` array. On OpenCL, unless this is 0,
  /// the kernel has one more parameter than the launch has arguments: the last, a `local` pointer.
  std::size_t shared_bytes = 0;
};

struct command {
  const loaded_kernel* kernel = nullptr;
  launch_shape shape;
  std::vector<kernel_argument> arguments;
};

/// What a driver keeps of commands, to give them again. It may be destroyed on any thread.
class WEFT_SHARED recording_of_commands {
 public:
  virtual ~recording_of_commands() = default;
};

/// Times some commands by the device's clock. It may be read and destroyed on any thread.
class WEFT_SHARED stopwatch {
 public:
  virtual ~stopwatch() = default;

  /// From the start of the first command to the end of the last, which it waits for.
  virtual std::uint64_t nanoseconds() = 0;
};

/// What every platform calls one GPU; zeros if it does not tell.
using device_uuid = std::array<std::uint8_t, 16>;

/// A place for one resident group, beside the lanes. One thread at a time uses it.
class WEFT_SHARED seat {
 public:
  seat() = default;
  seat(const seat&) = delete;
  seat& operator=(const seat&) = delete;
  virtual ~seat() = default;

  /// Clears `leave`, and launches a kernel that ends soon after that is set, as the driver may do until this is
  /// destroyed. False if it cannot just now.
  virtual bool start(const command& kernel, std::atomic_ref<std::uint32_t> leave) = 0;
  /// Of the last that was started. Throws if that has failed.
  virtual bool has_ended() = 0;
  virtual void wait() = 0;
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
  device_kind kind = device_kind::gpu;
  std::string vendor = {}, platform = {};
  std::size_t memory_bytes = SIZE_MAX;
  std::size_t largest_allocation = SIZE_MAX;
  std::size_t part_alignment = 0;     ///< of the offset of a `part_of`; 0 if it has none
  bool shares_host_memory = false;    ///< so that no bus lies between them, and pinned staging would be a further copy
  unsigned clock_megahertz = 0;       ///< this and the next two are 0 if the platform does not tell
  unsigned lanes_per_unit = 0;        ///< the float operations that a compute unit starts in a cycle
  unsigned gigabytes_per_second = 0;  ///< of its memory
  device_uuid uuid = {};
};

/// Whether two back ends reach the same GPU.
inline bool are_twins(const device_facts& a, const device_facts& b) {
  return a.kind == device_kind::gpu && a.language != b.language && a.uuid != device_uuid{} && a.uuid == b.uuid;
}

/// Commands run in the order of the calls on each lane. Copies that go aside may overlap with those of the main lane.
enum class lane : std::uint8_t { main, aside };

enum class memory_kind : std::uint8_t {
  device,
  pinned,       ///< the host's, from and to which the device copies at full speed
  host_visible  ///< both read and write it with no copy; only where the capabilities say so
};

/// One end of a copy: a place in `memory` or, with none, on the host.
struct copy_end {
  const allocation* memory = nullptr;
  std::size_t offset = 0;
  const void* host = nullptr;

  static copy_end on_host(const void* address) { return {nullptr, 0, address}; }
};

/// One device. Any thread may call any function. Each failure is a `weft::error`. A driver is never destroyed. No size
/// or count that it is given is zero.
class WEFT_SHARED driver {
 public:
  driver() = default;
  driver(const driver&) = delete;
  driver& operator=(const driver&) = delete;
  virtual ~driver() = default;

  /// Known without starting the device, so that listing devices is cheap.
  [[nodiscard]] virtual const device_facts& facts() const = 0;

  /// If there is no room, the error says "out of memory" and gives `bytes`. It is ready for use on the main lane.
  virtual std::unique_ptr<allocation> allocate(std::size_t bytes, memory_kind kind) = 0;
  /// Some of `whole`, for kernels and copies. It is used only while `whole` lives.
  virtual std::unique_ptr<allocation> part_of(const allocation& /*whole*/, std::size_t /*offset*/,
                                              std::size_t /*bytes*/) {
    internal_error("this driver has no parts");
  }
  virtual void clear(allocation& memory, std::size_t bytes) = 0;
  /// At least one end is on the device, and the two do not overlap. It may go on until its lane is waited for.
  virtual void start_copy(const copy_end& to, const copy_end& from, std::size_t bytes, lane on) = 0;

  /// The compiler's options for `source`.
  [[nodiscard]] virtual std::string options(const kernel_source& source) const = 0;
  /// A binary that `load` takes, in this process or another. The error for bad source carries the compiler's log.
  virtual std::string compile(const kernel_source& source) = 0;
  virtual std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) = 0;
  /// As `compile`, for hand-written source and all its kernels.
  virtual compiled_source compile_all(const kernel_source& /*source*/) {
    fail(facts().description, " takes no hand-written source");
  }
  /// One for each of its kernels. They share the source's global variables.
  virtual std::vector<std::unique_ptr<loaded_kernel>> load_all(const kernel_source& /*source*/,
                                                               const compiled_source& /*build*/) {
    fail(facts().description, " takes no hand-written source");
  }

  /// A shape over the limits of the device or the kernel is an error that leaves the device usable.
  virtual void launch(const loaded_kernel& kernel, const launch_shape& shape,
                      std::span<const kernel_argument> arguments) = 0;
  /// Launches each in turn. `kept` is empty, or is what this left there for earlier commands, whose kernels, shapes and
  /// arguments may have differed.
  virtual void replay(std::span<const command> commands, std::unique_ptr<recording_of_commands>& /*kept*/) {
    for (const command& each : commands) launch(*each.kernel, each.shape, each.arguments);
  }

  /// Calls `work`, and times the commands that this thread gives in it, which are all on one lane. It waits for none.
  /// Null if there were none, or on a borrowed queue that has no clock. In a call within another, both get the
  /// commands.
  virtual std::unique_ptr<stopwatch> time(const callback<void()>& work) { return work(), nullptr; }

  virtual void wait(lane on) = 0;

  /// Only where the capabilities have persistent rings. Null if another would leave no compute unit free.
  virtual std::unique_ptr<seat> take_seat() { return nullptr; }

  memory_pool memory = pool_of(memory_kind::device), pinned = pool_of(memory_kind::pinned);

 private:
  memory_pool pool_of(memory_kind kind) {
    return {[this, kind](std::size_t bytes) { return allocate(bytes, kind); },
            [this] { return memory_pool::source{facts().description, facts().memory_bytes / 2}; }};
  }
};

/// The `lanes_per_unit` of NVIDIA's GPUs, which tell only their compute capability.
constexpr unsigned nvidia_lanes(unsigned major, unsigned minor) {
  return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

/// What a back end finds on this machine.
struct discovery {
  std::vector<std::unique_ptr<driver>> drivers;
  std::string reason;  ///< why there are none, or why some were left out
};
}  // namespace weft::detail
