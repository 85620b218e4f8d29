#include <weft/runtime/buffer.hpp>

#include <algorithm>

#include "support/harness.hpp"

namespace detail = weft::detail;

namespace {
/// A pool over a device with room for `capacity` bytes.
struct small_device {
  struct block final : detail::allocation {
    block(std::size_t& counter, std::size_t size) : held(&counter), bytes(size) { *held += bytes; }
    block(const block&) = delete;
    block& operator=(const block&) = delete;
    ~block() override { *held -= bytes; }

    std::size_t* held;
    std::size_t bytes;
  };

  std::size_t capacity = 1000, most_idle = 1000, held = 0;
  detail::memory_pool pool{[this](std::size_t bytes) -> std::unique_ptr<detail::allocation> {
                             if (held + bytes > capacity) detail::fail("out of memory for ", bytes);
                             return std::make_unique<block>(held, bytes);
                           },
                           [this] { return detail::memory_pool::source{"the toy", most_idle}; }};
};
}  // namespace

TEST_CASE("a pool lends its blocks again, if little would be wasted") {
  small_device device;
  const detail::allocation* first = nullptr;
  {
    const auto large = device.pool.take(120), exact = device.pool.take(100);
    first = exact.get();
  }
  const auto again = device.pool.take(100), near = device.pool.take(100);
  CHECK(again.get() == first);
  CHECK(near->pooled_bytes == 120);
  static_cast<void>(device.pool.take(500));
  static_cast<void>(device.pool.take(50));

  const weft::memory_statistics now = device.pool.statistics();
  CHECK(now.allocations == 4);
  CHECK(now.reuses == 2);
  CHECK(now.bytes_in_use == 220);
  CHECK(now.peak_bytes_in_use == 720);
  CHECK(now.idle_bytes == 550);
  device.pool.trim();
  CHECK(device.held == 220);
  CHECK(device.pool.statistics().peak_bytes_in_use == 220);
}

TEST_CASE("a pool frees what it holds before it reports that there is no room") {
  small_device device;
  static_cast<void>(device.pool.take(400));
  const auto most = device.pool.take(700);
  CHECK(device.held == 700);
  CHECK_REFUSED(device.pool.take(301), "out of memory for 301");
  CHECK(device.pool.take(300) != nullptr);
  CHECK(device.pool.statistics().allocations == 3);
}

TEST_CASE("a pool never holds more than its limit, nor more idle bytes than its device allows") {
  small_device device;
  device.most_idle = 300;
  for (const std::size_t bytes : {100U, 50U, 200U}) static_cast<void>(device.pool.take(bytes));
  CHECK(device.held == 250);

  auto kept = device.pool.take(200);
  device.pool.set_limit(260);
  const auto fitting = device.pool.take(60);
  CHECK(device.held == 260);
  CHECK_REFUSED(device.pool.take(1), "out of memory on the toy", "1 bytes", "limit of 260", "260 in use");
  device.pool.set_limit(10);
  CHECK(device.held == 260);
  kept = nullptr;
  CHECK(device.held == 60);
}

TEST_CASE("a buffer in a block that was used before starts at zero") {
  for (const std::size_t size : {std::size_t{100}, std::size_t{7} << 20}) {
    const char* address = nullptr;
    {
      weft::buffer<char> used(size);
      std::ranges::fill(used.write(), 'x');
      address = used.read().data();
    }
    const weft::buffer<char> fresh(size);
    CHECK(static_cast<const void*>(fresh.read().data()) == static_cast<const void*>(address));
    CHECK(std::memchr(fresh.read().data(), 'x', size) == nullptr);
  }
}
