#include <doctest/doctest.h>
#include <weft/runtime/transfer.hpp>

#include <cstdint>
#include <vector>

#include "support/spy.hpp"

namespace {
using namespace weft::detail;
using bytes = std::vector<std::uint8_t>;
constexpr std::size_t piece = staging_area::piece_bytes;

/// No piece is like another.
bytes pattern(std::size_t size, unsigned seed) {
  bytes values(size);
  for (std::size_t i = 0; i < size; i += 61) values[i] = static_cast<std::uint8_t>(i % 251 + seed);
  values.back() = static_cast<std::uint8_t>(seed + 1);
  return values;
}

/// Like any other driver, it is never destroyed.
tests::spy& staging_driver() {
  tests::spy& device = *tests::watched_device().driver;
  device.claimed.shares_host_memory = false;
  return device;
}
}  // namespace

TEST_CASE("large copies are staged, at any size and offset" * tests::drivers_only() * tests::large()) {
  tests::spy& device = staging_driver();
  constexpr std::size_t offset = 3;
  const auto memory = device.allocate(3 * piece + 16, memory_kind::device);
  unsigned seed = 0;
  for (const std::size_t size : {piece, piece + 1, 2 * piece - 1, 2 * piece, 2 * piece + 1, 3 * piece + 7}) {
    INFO(size, " bytes");
    device.clear(*memory, 3 * piece + 16);
    device.wait(lane::main);
    const lane on = ++seed % 2 == 0 ? lane::main : lane::aside;
    bytes sent = pattern(size, seed), back(size + 3, 0xff);
    upload(device, *memory, offset, sent.data(), size, on);
    download(device, back.data(), *memory, offset - 1, size + 2, on);
    sent.insert(sent.begin(), 0);
    sent.insert(sent.end(), {0, 0xff});
    CHECK((back == sent));
  }
  CHECK(device.pinned.statistics().allocations == 2);
  CHECK(device.pinned.statistics().bytes_in_use == 0);

  device.pinned.set_limit(piece);
  const bytes sent = pattern(piece + 1, 99);
  bytes back(sent.size());
  upload(device, *memory, 0, sent.data(), sent.size());
  download(device, back.data(), *memory, 0, back.size());
  CHECK((back == sent));
}

TEST_CASE("a copy that fails midway is over before its memory is used again" * tests::drivers_only() * tests::large()) {
  tests::spy& device = staging_driver();
  const auto memory = device.allocate(3 * piece, memory_kind::device);
  bytes values = pattern(3 * piece, 1);
  upload(device, *memory, 0, values.data(), values.size());

  bytes back(100);
  device.waits_to_fail = 1;
  CHECK_REFUSED(download(device, back.data(), *memory, 0, back.size()), "a wait");
  CHECK(back[61] == values[61]);

  device.reset();
  device.waits_to_fail = 1;
  CHECK_REFUSED(upload(device, *memory, 0, values.data(), values.size()), "a wait");
  CHECK(device.waits == 1);
  CHECK(device.pinned.statistics().bytes_in_use == 0);

  device.waits_to_fail = 2;
  CHECK_REFUSED(download(device, values.data(), *memory, 0, values.size()), "a wait");
  CHECK(device.pinned.statistics().bytes_in_use == 2 * piece);
  CHECK(device.pinned.statistics().idle_bytes == 0);
}
