#pragma once

#include <weft/runtime/device.hpp>

#include <cstdint>

namespace weft::detail {
/// The device that `on` named, if any. It is one word: copying a `std::optional` that was just written stalls the
/// processor, at every stage, for a fifth of a small call in all.
class placement {
 public:
  placement() = default;
  explicit placement(device target)
      : word_(reinterpret_cast<std::uintptr_t>(device_access::accelerator_of(target)) | 1) {}

  [[nodiscard]] bool is_given() const { return word_ != 0; }

  /// Where the work runs.
  [[nodiscard]] device target() const {
    return is_given() ? device_access::handle_to(reinterpret_cast<accelerator*>(word_ - 1)) : default_device();
  }

  /// Null for the CPU.
  [[nodiscard]] accelerator* target_accelerator() const { return device_access::accelerator_of(target()); }

 private:
  std::uintptr_t word_ = 0;
};

[[noreturn]] WEFT_COLD inline void different_devices(device first, device other) {
  fail("columns must be on one device, but one is on ", first.name(), " and another on ", other.name());
}

WEFT_INLINE void agree_on(placement& whole, placement part) {
  if (!part.is_given()) return;
  if (whole.is_given() && whole.target() != part.target()) different_devices(whole.target(), part.target());
  whole = part;
}
}  // namespace weft::detail
