// Copies between the host and a device, through pinned memory where that is faster.
#pragma once

#include <weft/runtime/driver.hpp>

#include <algorithm>
#include <cstring>
#include <exception>

namespace weft::detail {
/// Two pinned pieces, of which the host fills or empties one while the device copies the other.
class staging_area {
 public:
  /// Long enough to hide the start of a copy, and short enough for the host's side to stay in its cache.
  static constexpr std::size_t piece_bytes = 4 << 20;

  staging_area(driver& device, std::size_t bytes, lane on) : device_(device), lane_(on) {
    if (device.facts().shares_host_memory || bytes <= piece_bytes) return;
    try {
      for (memory_pool::lease& each : pieces_) each = device.pinned.take(piece_bytes);
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): the system limits pinned memory, and a copy needs none
    }
  }

  staging_area(const staging_area&) = delete;
  staging_area& operator=(const staging_area&) = delete;

  /// After a failure a copy may still be under way. If the device cannot say that it has ended, no one else may have
  /// the pieces.
  ~staging_area() {
    if (std::uncaught_exceptions() == exceptions_) return;
    try {
      device_.wait(lane_);
    } catch (...) {
      for (memory_pool::lease& each : pieces_) device_.pinned.set_aside(std::move(each));
    }
  }

  explicit operator bool() const { return pieces_[1] != nullptr; }

  /// The piece for the bytes from `done` on.
  [[nodiscard]] void* at(std::size_t done) const { return pieces_[done / piece_bytes % 2]->host_address; }

 private:
  driver& device_;
  lane lane_;
  int exceptions_ = std::uncaught_exceptions();
  memory_pool::lease pieces_[2];
};

/// Returns when the device has the data.
WEFT_OUTLINE inline void upload(driver& device, const allocation& to, std::size_t offset, const void* from,
                                std::size_t bytes, lane on = lane::main) {
  const staging_area staged(device, bytes, on);
  if (!staged) device.start_copy({&to, offset}, copy_end::on_host(from), bytes, on);
  for (std::size_t done = 0; staged && done < bytes; done += staging_area::piece_bytes) {
    const std::size_t size = std::min(bytes - done, staging_area::piece_bytes);
    std::memcpy(staged.at(done), static_cast<const char*>(from) + done, size);
    if (done != 0) device.wait(on);
    device.start_copy({&to, offset + done}, copy_end::on_host(staged.at(done)), size, on);
  }
  device.wait(on);
}

/// Returns when `to` holds the data, as the lane's earlier work left it.
WEFT_OUTLINE inline void download(driver& device, void* to, const allocation& from, std::size_t offset,
                                  std::size_t bytes, lane on = lane::main) {
  const staging_area staged(device, bytes, on);
  const std::size_t step = staged ? staging_area::piece_bytes : bytes;
  const auto start = [&](std::size_t done) {
    device.start_copy(copy_end::on_host(staged ? staged.at(done) : to), {&from, offset + done},
                      std::min(bytes - done, step), on);
  };
  start(0);
  for (std::size_t done = 0; done < bytes; done += step) {
    device.wait(on);
    if (done + step < bytes) start(done + step);
    if (staged) std::memcpy(static_cast<char*>(to) + done, staged.at(done), std::min(bytes - done, step));
  }
}
}  // namespace weft::detail
