// The drivers' own check of a launch. A platform would give a bare error code, and PoCL does not check shared memory.
#pragma once

#include <weft/core/error.hpp>
#include <weft/runtime/driver.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::detail {
/// Throws unless the device can run `shape`, of a kernel with the given largest group and fixed shared memory.
inline void check_limits(const device_facts& facts, const launch_shape& shape, unsigned largest_group,
                         std::size_t fixed_shared_bytes) {
  const auto require = [&](std::uint64_t asked, std::uint64_t limit, std::string_view unit,
                           std::string_view axis = "") {
    if (asked > limit)
      fail(facts.description, " could not launch a kernel with ", asked, unit, axis, "; the limit is ", limit);
  };
  std::uint64_t threads = 1;
  for (std::size_t axis = 0; axis < shape.groups.size(); ++axis) {
    const std::string_view name = std::string_view("xyz").substr(axis, 1);
    require(shape.groups[axis], facts.most_groups[axis], " groups along ", name);
    require(shape.group_size[axis], facts.largest_group_size[axis], " threads in a group along ", name);
    threads *= shape.group_size[axis];
  }
  require(threads, largest_group, " threads in a group");
  require(fixed_shared_bytes, facts.fixed_shared_bytes, " bytes of fixed shared memory");
  require(shape.shared_bytes, facts.capabilities.shared_bytes - fixed_shared_bytes,
          " bytes of shared memory sized at launch");
}
}  // namespace weft::detail
