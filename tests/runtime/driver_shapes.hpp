// The part of the drivers' contract that is about the shape of a launch.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "driver_tools.hpp"

namespace driver_contract {
/// Each thread adds its number to that element: groups in order, threads within them, x fastest. The first also writes
/// the launch's sizes.
inline kernel_source numbering(const driver& device) {
  return source_for(device, "GLOBAL int* a, GLOBAL int* sizes", R"(
    int number = 0;
    for (int axis = 2; axis >= 0; --axis) number = number * GROUPS(axis) + GROUP(axis);
    for (int axis = 2; axis >= 0; --axis) number = number * THREADS(axis) + THREAD(axis);
    a[number] += number + 1;
    for (int axis = 0; number == 0 && axis < 3; ++axis) { sizes[axis] = GROUPS(axis); sizes[3 + axis] = THREADS(axis); })",
                    sizing::any);
}

inline bool runs_each_thread_once(driver& device, const loaded_kernel& kernel, const launch_shape& shape) {
  std::vector<unsigned> sizes(shape.groups.begin(), shape.groups.end());
  sizes.insert(sizes.end(), shape.group_size.begin(), shape.group_size.end());
  std::size_t count = 1;
  for (const unsigned size : sizes) count *= size;
  const auto numbers = uploaded(device, std::vector<int>(count)), seen = uploaded(device, counting(sizes.size()));
  launch(device, kernel, shape, {{numbers.get()}, {seen.get()}});
  return downloaded<int>(device, *numbers, count) == counting(count, 1) &&
         downloaded<unsigned>(device, *seen, sizes.size()) == sizes;
}

inline void check_dimensions(driver& device) {
  const auto kernel = built(device, numbering(device));
  CHECK(runs_each_thread_once(device, *kernel, {{4, 6, 7}, {5, 3, 2}}));
  CHECK(runs_each_thread_once(device, *kernel, {{1, 1, 3}, {5, 3, 2}}));
}

inline void check_shared_memory(driver& device) {
  // The two kinds must not overlap, and each thread reads what another wrote.
  const auto kernel = built(device, source_for(device, "GLOBAL int* a, int count SIZED_PARAMETER", R"(
    SIZED_DECLARATION;
    SHARED int own[64];
    own[LOCAL_ID] = GLOBAL_ID;
    for (int i = LOCAL_ID; i < count; i += 64) sized[i] = i;
    BARRIER;
    int value = own[63 - LOCAL_ID] ^ 63;
    for (int i = 63 - LOCAL_ID; i < count; i += 64) value += INT(sized[i] != i);
    a[GLOBAL_ID] = value + sized[count - 1];)"));
  constexpr unsigned groups = 3;
  const auto memory = uploaded(device, counting(std::size_t{groups} * group));
  const auto run = [&](std::size_t bytes) {
    const std::size_t count = bytes / sizeof(int);
    launch(device, *kernel, {{groups, 1, 1}, {group, 1, 1}, bytes}, {{memory.get()}, {nullptr, count, sizeof(int)}});
    CHECK(downloaded<int>(device, *memory, std::size_t{groups} * group) ==
          counting(std::size_t{groups} * group, static_cast<int>(count) - 1));
  };
  const std::size_t most = device.facts().capabilities.shared_bytes, fixed = group * sizeof(int);
  CHECK(device.facts().fixed_shared_bytes >= fixed);
  CHECK(device.facts().fixed_shared_bytes <= most);
  run(sizeof(int));
  run(most - 2 * fixed);  // a platform may take a few bytes for itself
  for (const std::size_t bytes : {most - fixed + 1, std::numeric_limits<std::size_t>::max()})
    CHECK(says(error_of([&] { run(bytes); }), std::to_string(bytes) + " bytes of shared memory"));
  run(100 * sizeof(int));
}

inline void check_limits(driver& device) {
  const weft::detail::device_facts& facts = device.facts();
  const auto kernel = built(device, numbering(device));
  CHECK(facts.capabilities.largest_group <= weft::device_capabilities{}.largest_group);
  CHECK(kernel->largest_group <= facts.capabilities.largest_group);
  if (facts.language != weft::dialect::vulkan)
    CHECK(facts.capabilities.clock == (facts.language == weft::dialect::cuda));

  const auto memory = uploaded(device, counting(group));
  const auto refusal = [&](const launch_shape& shape) {
    return error_of([&] { launch(device, *kernel, shape, {{memory.get()}, {memory.get()}}); });
  };
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string along = std::string("along ") + "xyz"[axis];
    launch_shape wide, many;
    wide.group_size[axis] = facts.largest_group_size[axis] + 1;
    many.groups[axis] = facts.most_groups[axis] + 1;
    CHECK(says(refusal(wide), "threads in a group " + along));
    CHECK(says(refusal(many), "groups " + along));
  }
  const unsigned widest = std::min(kernel->largest_group, facts.largest_group_size[0]);
  CHECK(says(refusal({.group_size = {widest, kernel->largest_group / widest + 1, 1}}), "threads in a group"));
  CHECK(runs_each_thread_once(device, *kernel, {.group_size = {widest, 1, 1}}));
  const unsigned deepest = std::min(kernel->largest_group, facts.largest_group_size[2]);
  CHECK(runs_each_thread_once(device, *kernel, {.group_size = {1, 1, deepest}}));
}
}  // namespace driver_contract
