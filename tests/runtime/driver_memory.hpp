// The part of the drivers' contract that is about the kinds of memory.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "driver_tools.hpp"

namespace driver_contract {
inline void check_facts(driver& device) {
  const weft::detail::device_facts& facts = device.facts();
  CHECK(!facts.vendor.empty());
  CHECK(says(facts.description, facts.platform));
  CHECK(facts.memory_bytes < SIZE_MAX);
  CHECK(facts.largest_allocation <= facts.memory_bytes);
  CHECK(facts.is_processor == (facts.kind == weft::device_kind::cpu));
  if (!facts.is_processor) return;
  CHECK(facts.shares_host_memory);
  CHECK(facts.lanes_per_unit != 0);
}

/// Kernels, fills and copies of parts, of the whole, and of a part of a part, one after the other with no wait.
inline void check_parts_of(driver& device, const loaded_kernel& kernel, memory_kind kind) {
  const std::size_t step = device.facts().part_alignment, skipped = step / sizeof(int), count = 4 * skipped + 2 * group;
  std::vector<int> expected = counting(count);
  const auto whole = device.allocate(count * sizeof(int), kind);
  upload(device, *whole, 0, expected.data(), count * sizeof(int));
  const auto add = [&](const allocation& memory, std::size_t first, int amount) {
    launch(device, adding_command(kernel, memory, amount));
    for (std::size_t i = 0; i < group; ++i) expected[first + i] += amount;
  };
  const auto part = device.part_of(*whole, step, (count - skipped) * sizeof(int));
  add(*part, skipped, 1000);
  add(*whole, 0, 20'000);
  add(*device.part_of(*part, 2 * step, group * sizeof(int)), 3 * skipped, 300'000);
  device.clear(*part, sizeof(int));
  expected[skipped] = 0;
  device.start_copy({whole.get(), sizeof(int)}, {part.get(), 2 * step}, sizeof(int), lane::main);
  expected[1] = expected[3 * skipped];
  device.start_copy({part.get(), 2 * sizeof(int)}, {whole.get()}, sizeof(int), lane::main);
  expected[skipped + 2] = expected[0];
  CHECK(downloaded<int>(device, *part, 1, 3)[0] == expected[skipped + 3]);
  CHECK(downloaded<int>(device, *whole, count) == expected);
}

/// One launch takes two parts of a block, or a part and the start of the block. The parts have odd sizes.
inline void check_parts_together(driver& device) {
  const auto kernel =
      built(device, source_for(device, "GLOBAL int* a, GLOBAL const int* b", "a[GLOBAL_ID] += b[GLOBAL_ID];"));
  const std::size_t step = std::max(device.facts().part_alignment, 2 * sizeof(int) * group), count = step / sizeof(int);
  std::vector<int> expected = counting(4 * count);
  const auto whole = uploaded(device, expected);
  for (const auto [to, from] : {std::array<std::size_t, 2>{1, 0}, {0, 2}, {3, 1}, {1, 3}, {0, 1}, {2, 0}}) {
    const auto part = [&](std::size_t at) {
      return at != 0 ? device.part_of(*whole, at * step, (group + 1) * sizeof(int)) : nullptr;
    };
    const auto target = part(to), source = part(from);
    launch(device, *kernel, 1, group, {{target ? target.get() : whole.get()}, {source ? source.get() : whole.get()}});
    for (std::size_t i = 0; i < group; ++i) expected[to * count + i] += expected[from * count + i];
  }
  CHECK(downloaded<int>(device, *whole, expected.size()) == expected);
}

inline void check_parts(driver& device) {
  if (device.facts().part_alignment == 0) return;
  const auto kernel = built(device, adding(device));
  check_parts_of(device, *kernel, memory_kind::device);
  check_parts_together(device);
  if (device.facts().capabilities.host_visible_memory) check_parts_of(device, *kernel, memory_kind::host_visible);
}

inline void check_pinned(driver& device) {
  constexpr std::size_t bytes = group * sizeof(int);
  auto pinned = device.allocate(2 * bytes, memory_kind::pinned);
  auto* const values = static_cast<int*>(pinned->host_address);
  REQUIRE(values != nullptr);
  std::ranges::copy(counting(group, 7), values);
  const auto memory = device.allocate(bytes, memory_kind::device);
  device.start_copy({memory.get()}, copy_end::on_host(values), bytes, lane::main);
  device.start_copy(copy_end::on_host(values + group), {memory.get()}, bytes, lane::main);
  device.wait(lane::main);
  CHECK(std::vector(values + group, values + 2 * group) == counting(group, 7));

  device.start_copy({memory.get()}, copy_end::on_host(values + 1), sizeof(int), lane::aside);
  pinned.reset();  // while the copy may be pending
  device.wait(lane::aside);
  CHECK(downloaded<int>(device, *memory, 1)[0] == 8);
  CHECK(says(error_of([&] { device.allocate(SIZE_MAX, memory_kind::pinned); }), "out of memory"));
}

inline void check_host_visible(driver& device) {
  constexpr std::size_t bytes = group * sizeof(int);
  if (!device.facts().capabilities.host_visible_memory) {
    CHECK(says(error_of([&] { device.allocate(bytes, memory_kind::host_visible); }), "no host-visible memory"));
    return;
  }
  const auto kernel = built(device, adding(device));
  auto shared = device.allocate(bytes, memory_kind::host_visible);
  auto* const values = static_cast<int*>(shared->host_address);
  REQUIRE(values != nullptr);
  CHECK(reinterpret_cast<std::uintptr_t>(values) % 128 == 0);
  std::ranges::copy(counting(group), values);
  const auto own = device.allocate(bytes, memory_kind::device);
  launch(device, adding_command(*kernel, *shared, 5));
  device.start_copy({own.get()}, {shared.get()}, bytes, lane::main);
  launch(device, adding_command(*kernel, *own, 30));
  device.start_copy({shared.get()}, {own.get()}, bytes, lane::main);
  device.wait(lane::main);
  CHECK(std::vector(values, values + group) == counting(group, 35));

  launch(device, adding_command(*kernel, *shared, 1));
  shared.reset();  // while the launch may be pending
  device.wait(lane::main);
  CHECK(says(error_of([&] { device.allocate(SIZE_MAX, memory_kind::host_visible); }), "out of memory"));
}
}  // namespace driver_contract
