// The back ends that have joined the program, and their devices.
#pragma once

#include <weft/core/error.hpp>
#include <weft/ir/launch.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/job.hpp>

#include <algorithm>
#include <atomic>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail {
struct chain;
struct kernel_program;
struct launch;
class launch_residence;
class operators;

enum class device_form : std::uint8_t { cpu, one, set, automatic };

/// A device other than the CPU. Its implementation is compiled only by the files that include a back end.
class WEFT_SHARED accelerator {
 public:
  const device_form form;

  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual const device_facts& facts() const = 0;
  /// Fills `results`, and gives the rows stored.
  virtual std::uint64_t run(const job& work, bits* results) = 0;
  /// Builds the kernels, unless they need what the device lacks.
  virtual void precompile(const program& what) = 0;
  virtual ir::thread_fault run(const launch& work) = 0;
  virtual void precompile(const kernel_program& what) = 0;
  /// Only for one device.
  virtual void run(chain& work) = 0;

  /// Null unless it is one device.
  virtual driver* own_driver() = 0;
  /// The single devices that it stands for, with null for the CPU.
  virtual std::vector<accelerator*> members() = 0;

  /// They return before their work has ended.
  virtual operators& query_operators() = 0;
  virtual void wait() = 0;

  /// Only for one device: the command for a launch of one group that cannot fault.
  virtual command command_for(const launch& /*work*/, launch_residence& /*arrays*/) {
    internal_error("not one device");
  }

 protected:
  constexpr explicit accelerator(device_form shape) : form(shape) {}
  ~accelerator() = default;
};

/// The most that a device's pool may hold.
inline std::uint64_t capacity_of(const driver& device) {
  return std::min(device.memory.statistics().limit, device.facts().memory_bytes);
}

inline std::uint64_t free_bytes_of(const driver& device) {
  const std::uint64_t capacity = capacity_of(device);
  return capacity - std::min<std::uint64_t>(capacity, device.memory.statistics().bytes_in_use);
}

/// A back end's devices. Never destroyed.
struct roster {
  std::vector<accelerator*> devices;
  std::string reason;  ///< why there are none, or why some were left out
};

struct backend_slot {
  std::string_view name;
  std::atomic<discovery (*)()> discover = nullptr;
  std::atomic<const roster& (*)(backend_slot&)> open = nullptr;  ///< null until the back end joins
  std::atomic<const roster*> opened = nullptr;                   ///< null until its devices are listed
  std::atomic<bool (*)()> may_have_gpu = nullptr;  ///< asks less of the drivers than listing does; null for yes
};

WEFT_SHARED inline constinit backend_slot backends[] = {{"cuda"}, {"opencl"}, {"vulkan"}};

/// Looks for the back end's devices at the first call. Null if it has not joined.
inline const roster* roster_of(backend_slot& slot) {
  const auto open = slot.open.load();
  return open != nullptr ? &open(slot) : nullptr;
}
}  // namespace weft::detail
