// Binds and runs a hand-written kernel on any driver.
#pragma once

#include <weft/program/matching.hpp>
#include <weft/runtime/launch_limits.hpp>
#include <weft/runtime/launch_residence.hpp>
#include <weft/runtime/parameters.hpp>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace weft::detail {
/// What a launch of a hand-written kernel owns. Its parameters depend on the arguments too, where the platform does not
/// tell all.
class source_launch : public hand_written_program {
 public:
  struct kernel_on_device {
    program_share owner;
    device target;
    const kernel_signature& signature;
    const loaded_kernel& loaded;
    std::string_view text;
  };

  static plan<void> bind(kernel_on_device kernel, const grid& threads, std::span<const source_argument> given) {
    const placement place(kernel.target);
    share owner;
    auto& self = owner.emplace<source_launch>(std::move(kernel), given);
    std::vector<given_argument> plain;
    for (const source_argument& each : given) plain.push_back(each.given);
    launch work =
        binder(self, grid_access::size_of(threads), self.required_group(grid_access::group_of(threads)), plain).work;
    for (ir::array_use& use : self.uses_) use.own_dimensions = 0;
    work.owner = std::move(owner);
    return {{std::move(work), place}, run};
  }

  source_launch(kernel_on_device kernel, std::span<const source_argument> given)
      : hand_written_program{},
        kernel_(std::move(kernel)),
        device_(driver_of(kernel_.target, "a program")),
        parameters_(matcher(kernel_.signature, device_.facts().language, given).parameters) {
    // Until it is bound, each thread is said to keep to its own element: the author answers for an array given twice.
    constexpr unsigned all_dimensions = 7;
    for (const ir::parameter& each : parameters_)
      uses_.push_back({each.is_array(), each.kind == ir::role::inout, false, all_dimensions});
    source.name = kernel_.signature.name;
    source.parameters = parameters_;
    uses = uses_;
    grouped = is_hand_written = true;
    shared_bytes = kernel_.loaded.fixed_shared_bytes;
    serial = &serial_;
    text = kernel_.text;
    language = device_.facts().language;
  }

 private:
  static void run(const bound_launch& bound) {
    const auto& self = static_cast<const source_launch&>(*bound.work.what);
    if (!has_parameters(bound.work)) return self.execute(bound.work, bound.place);
    launch now = bound.work;
    read_parameters(now);
    self.execute(now, bound.place);
  }

  [[nodiscard]] ir::extents required_group(const ir::extents& asked) const {
    const ir::extents& required = kernel_.signature.group;
    if (required[0] == 0) return asked;
    if (asked[0] != 0 && asked != required)
      fail("the kernel ", source.name, " requires groups of ", to_text(required), ", not ", to_text(asked));
    return required;
  }

  /// It has no test for the grid's edge, so its groups must divide the grid.
  [[nodiscard]] launch_shape shape_of(const launch& work) const {
    const ir::extents& sizes = device_.facts().largest_group_size;
    std::uint32_t most = std::min(kernel_.loaded.largest_group, 256U);
    for (std::size_t d = 0; d < 3; ++d)
      if (sizes[d] < std::min(work.grid[d], d == 2 ? 64U : most)) most = std::min(most, sizes[d]);
    launch_shape shape{.group_size = work.group[0] != 0 ? work.group : dividing_group(work.grid, most),
                       .shared_bytes = work.sized_shared_bytes};
    for (std::size_t d = 0; d < 3; ++d) shape.groups[d] = work.grid[d] / shape.group_size[d];
    return shape;
  }

  void naming_the_kernel(const auto& action) const {
    try {
      action();
    } catch (const error& failure) {
      throw error(concat(failure.what(), ", in the kernel ", source.name));
    }
  }

  void execute(const launch& work, placement place) const {
    await_pending(work);
    const traced_call traced(source.name, place);
    if (work.is_empty()) return;
    const ieee_mode mode;
    launch_shape shape = shape_of(work);
    naming_the_kernel([&] { check_limits(device_.facts(), shape, kernel_.loaded.largest_group, shared_bytes); });
    if (language == dialect::opencl) shape.shared_bytes = 0;  // it is in the arguments

    const allocation nothing;
    launch_residence arrays(device_, work, nothing, false);
    std::vector<kernel_argument> arguments(kernel_.signature.parameters.size());
    std::vector<std::vector<char>> values(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const ir::parameter& each = parameters_[i];
      const bits* word = &work.scalars[each.slot];
      if (each.is_array()) {  // an empty one is a null pointer
        arguments[i] = {work.arrays[i].size != 0 ? &arrays.array(i) : nullptr, 0, sizeof(void*)};
      } else if (each.kind == ir::role::shared) {
        arguments[i] = {.size = std::max<std::size_t>(*word, 1) * each.type->size, .is_shared = true};
      } else {
        values[i].resize(each.type->size);
        each.type->each_leaf(
            [&](scalar type, std::uint32_t offset) { std::memcpy(&values[i][offset], word++, size_of(type)); });
        arguments[i] = {.size = each.type->size, .bytes = values[i].data()};
      }
    }
    naming_the_kernel([&] {
      device_.launch(kernel_.loaded, shape, arguments);
      arrays.mark_buffers();
      arrays.deliver();
      device_.wait(lane::main);
    });
  }

  kernel_on_device kernel_;
  driver& device_;
  std::vector<ir::parameter> parameters_;
  std::vector<ir::array_use> uses_;
  std::atomic<std::uint64_t> serial_ = 0;
};
}  // namespace weft::detail
