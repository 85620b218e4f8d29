// The validation layers cannot see what a kernel reaches by its address, so the barriers are checked here.
#include <doctest/doctest.h>
#include <weft/vulkan/hazards.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

TEST_CASE("a barrier comes just where a command touches a byte that is in use, and one of the two writes it") {
  constexpr std::uint64_t base = std::uint64_t{1} << 47, size = 48;
  enum use { none, read, written };
  std::mt19937 random(7);
  weft::detail::vulkan::hazards planner;
  std::vector<use> bytes(size);
  int barriers = 0;
  constexpr int commands = 5'000;
  for (int command = 0; command < commands; ++command) {
    std::vector<weft::detail::vulkan::access> accesses(random() % 4);
    bool conflicts = false;
    for (auto& each : accesses) {
      each = {base + random() % (size - 6), 1 + random() % 6, random() % 3 == 0};
      for (std::uint64_t i = 0; i < each.bytes; ++i)
        conflicts |= bytes[each.address - base + i] > (each.writes ? none : read);
    }
    REQUIRE(planner.need_barrier(accesses) == conflicts);
    if (conflicts) ++barriers, bytes.assign(size, none);
    for (const auto& each : accesses)
      for (std::uint64_t i = each.address - base; i < each.address - base + each.bytes; ++i)
        bytes[i] = std::max(bytes[i], each.writes ? written : read);
  }
  CHECK((barriers > commands / 10 && barriers < commands / 2));
}
