#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/cpu_settings.hpp>
#include <weft/core/settings.hpp>
#include <weft/runtime/host_pool.hpp>
#include <weft/runtime/registry.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace weft {
namespace detail {
/// The device of that name; null for the CPU. `origin` says where the name came from.
WEFT_COLD inline accelerator* find_device(std::string_view name, std::string_view origin) {
  if (name == "cpu" || name == "cpu:0") return nullptr;
  const std::size_t colon = name.find(':');
  const int index = colon == std::string_view::npos ? 0 : parse_count(name.substr(colon + 1));
  std::string problem = concat(origin, " \"", name, "\" names no device");
  for (backend_slot& slot : backends) {
    if (slot.name != name.substr(0, colon)) continue;
    const roster* const found = roster_of(slot);
    if (found == nullptr)
      problem +=
          concat(": include <weft/", slot.name,
                 ".hpp> in a source file, and if that is in a static library call weft::", slot.name, "::enable()");
    else if (index >= 0 && static_cast<std::size_t>(index) < found->devices.size())
      return found->devices[static_cast<std::size_t>(index)];
    else if (found->devices.empty()) (problem += ": ") += found->reason;
  }
  problem += ". The devices are: cpu";
  for (backend_slot& slot : backends)
    if (const roster* const found = roster_of(slot))
      for (const accelerator* each : found->devices) (problem += ", ") += each->name();
  fail(problem);
}

struct device_access;
}  // namespace detail

/// A handle to somewhere that work can run.
class device {
 public:
  /// `"cpu"`, `"opencl"`, `"cuda:1"` and so on. Throws if there is no such device, and lists those that there are.
  explicit device(std::string_view name) : accelerator_(detail::find_device(name, "the name")) {}

  /// `"cpu"`, or a back end and an index, such as `"opencl:0"`.
  [[nodiscard]] std::string name() const { return accelerator_ != nullptr ? accelerator_->name() : "cpu"; }

  /// What the device is, for people to read.
  [[nodiscard]] std::string description() const {
    return accelerator_ != nullptr ? accelerator_->facts().description : detail::cpu::description();
  }

  [[nodiscard]] device_capabilities capabilities() const {
    return accelerator_ != nullptr ? accelerator_->facts().capabilities : device_capabilities{};
  }

  /// What its memory pool has done, and holds. The CPU's has the host's copy of every buffer.
  [[nodiscard]] memory_statistics statistics() const { return pool().statistics(); }

  /// Makes an allocation throw if the pool would then hold more than `bytes`. What is in use stays.
  void limit_memory(std::size_t bytes) const { pool().set_limit(bytes); }

  /// Gives the pool's idle memory back to the device.
  void trim() const { pool().trim(); }

  friend bool operator==(device, device) = default;

 private:
  [[nodiscard]] detail::memory_pool& pool() const {
    return accelerator_ != nullptr ? accelerator_->own_driver()->memory : detail::host_pool();
  }

  friend detail::device_access;
  explicit device(detail::accelerator* accelerator) : accelerator_(accelerator) {}

  detail::accelerator* accelerator_;
};

struct detail::device_access {
  static accelerator* accelerator_of(device handle) { return handle.accelerator_; }
  static device handle_to(accelerator* target) { return device(target); }
};

/// The CPU, then the devices of each back end that has joined the program.
inline std::vector<device> devices() {
  std::vector<device> all{detail::device_access::handle_to(nullptr)};
  for (detail::backend_slot& slot : detail::backends)
    if (const detail::roster* const found = detail::roster_of(slot))
      for (detail::accelerator* each : found->devices) all.push_back(detail::device_access::handle_to(each));
  return all;
}

/// Where work runs unless `on` says otherwise: what WEFT_DEVICE names, else the CPU. Throws if it names no device.
WEFT_SHARED inline device default_device() {
  static detail::accelerator* const chosen = [] {
    const std::string name = detail::environment("WEFT_DEVICE");
    return name.empty() ? nullptr : detail::find_device(name, "WEFT_DEVICE");
  }();
  return detail::device_access::handle_to(chosen);
}
}  // namespace weft
