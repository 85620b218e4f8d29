#pragma once

#include <weft/runtime/device.hpp>
#include <weft/runtime/storage.hpp>

#include <cstdint>
#include <span>

namespace weft::detail {
/// The device that `on` named, if any. It is one word: copying a `std::optional` that was just written stalls the
/// processor, at every stage, for a fifth of a small call in all.
class placement {
 public:
  placement() = default;
  explicit placement(device target) : placement(device_access::accelerator_of(target)) {}
  /// Null is the CPU.
  explicit placement(accelerator* target) : word_(reinterpret_cast<std::uintptr_t>(target) | 1) {}

  [[nodiscard]] bool is_given() const { return word_ != 0; }

  /// Where the work runs.
  [[nodiscard]] device target() const {
    return is_given() ? device_access::handle_to(reinterpret_cast<accelerator*>(word_ - 1)) : default_device();
  }

  /// Null for the CPU.
  [[nodiscard]] accelerator* target_accelerator() const { return device_access::accelerator_of(target()); }

  [[nodiscard]] device_form form() const {
    const accelerator* const found = target_accelerator();
    return found != nullptr ? found->form : device_form::cpu;
  }

  /// Whether it leaves open which one device runs the work.
  [[nodiscard]] bool is_open() const { return form() >= device_form::set; }

  /// For a plan's explanation, unless it is open.
  [[nodiscard]] std::string text() const {
    return concat(target().name(), is_given() ? ", as placed" : ", the default device");
  }

 private:
  std::uintptr_t word_ = 0;
};

/// Whether the host could use all of `arrays` with no copy or, `by_home`, whether it was the last to write them.
WEFT_INLINE bool are_on_host(std::span<const array_ref> arrays, bool by_home) {
  for (const array_ref& each : arrays)
    if (each.backing != nullptr && (by_home ? each.backing->home() != nullptr : !each.backing->is_current_on(nullptr)))
      return false;
  return true;
}

[[noreturn]] WEFT_COLD inline void different_devices(device first, device other) {
  fail("columns must be on one device, but one is on ", first.name(), " and another on ", other.name());
}

/// The automatic device gives way to any other.
WEFT_INLINE void agree_on(placement& whole, placement part) {
  if (!part.is_given() || (whole.is_given() && part.target_accelerator() == &automatic)) return;
  if (whole.is_given() && whole.target_accelerator() != &automatic && whole.target() != part.target())
    different_devices(whole.target(), part.target());
  whole = part;
}
}  // namespace weft::detail
