#pragma once

#include <weft/ir/launch.hpp>

namespace weft::detail::check {
/// A thread is named by its group's number times `ir::largest_group`, plus its number within the group.
constexpr bits group_of(bits thread) { return thread / ir::largest_group; }

/// Where each named thread is in the grid.
struct grouping {
  ir::extents grid, size;
  ir::extents counts{(grid[0] - 1) / size[0] + 1, (grid[1] - 1) / size[1] + 1, (grid[2] - 1) / size[2] + 1};

  static constexpr ir::extents spread(bits number, const ir::extents& over) {
    return {static_cast<std::uint32_t>(number % over[0]), static_cast<std::uint32_t>(number / over[0] % over[1]),
            static_cast<std::uint32_t>(number / over[0] / over[1])};
  }
  [[nodiscard]] constexpr ir::extents group_id(bits thread) const { return spread(group_of(thread), counts); }
  [[nodiscard]] constexpr ir::extents local_id(bits thread) const { return spread(thread % ir::largest_group, size); }
  [[nodiscard]] constexpr ir::extents global_id(bits thread) const {
    const ir::extents group = group_id(thread), local = local_id(thread);
    return {group[0] * size[0] + local[0], group[1] * size[1] + local[1], group[2] * size[2] + local[2]};
  }
  [[nodiscard]] constexpr bits number(bits thread) const {
    const ir::extents id = global_id(thread);
    return (bits{id[2]} * grid[1] + id[1]) * grid[0] + id[0];
  }
};
}  // namespace weft::detail::check
