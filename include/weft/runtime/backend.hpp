// How a back end joins a program.
#pragma once

#include <weft/runtime/device_chooser.hpp>
#include <weft/runtime/executor.hpp>
#include <weft/runtime/registry.hpp>

#include <memory>
#include <mutex>
#include <string_view>

namespace weft::detail {
WEFT_SHARED inline const roster& open_backend(backend_slot& slot) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (slot.opened != nullptr) return *slot.opened;
  on_fork_in_child([] { drivers_are_lost = true; });
  discovery found = slot.discover.load()();
  auto opened = std::make_unique<roster>(roster{{}, std::move(found.reason)});
  for (auto& device : found.drivers) {
    const patterns::machine target = machine_of(device->facts());
    opened->devices.push_back(new executor(concat(slot.name, ":", opened->devices.size()), std::move(device), target));
  }
  return *(slot.opened = opened.release());
}

/// Touches no driver: `discover` runs when the back end's devices are first asked for.
inline void add_backend(std::string_view name, discovery (*discover)(), bool (*may_have_gpu)() = nullptr) {
  joined_chooser = &the_chooser;
  for (backend_slot& slot : backends) {
    if (slot.name != name || slot.open != nullptr) continue;
    slot.discover = discover;
    slot.may_have_gpu = may_have_gpu;
    slot.open = open_backend;
  }
}
}  // namespace weft::detail
