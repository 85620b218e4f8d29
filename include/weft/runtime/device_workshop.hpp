// Runs operators' kernels on any driver.
#pragma once

#include <weft/patterns/operators/sketch.hpp>
#include <weft/runtime/device_parts.hpp>
#include <weft/runtime/kernel_cache.hpp>

#include <mutex>

namespace weft::detail {
class device_workshop final : public patterns::workshop {
 public:
  /// `mutex` guards `kernels`.
  device_workshop(const std::string& name, driver& device, patterns::machine machine, kernel_cache& kernels,
                  std::mutex& mutex)
      : workshop(machine, patterns::most_groups(machine, device.facts().compute_units)),
        name_(name),
        device_(device),
        kernels_(kernels),
        mutex_(mutex) {}

  /// A driver has no empty arrays.
  array_ref allocate(std::uint64_t count, unsigned element_size) override {
    return allocate_array(std::max<std::uint64_t>(count, 1), element_size, contents::any);
  }

  void launch(const ir::kernel& kernel, std::uint32_t groups, std::span<const patterns::binding> bindings) override {
    if (!device_.facts().capabilities.double_precision && ir::uses_type(kernel.code, scalar::f64))
      fail(name_, " has no double, in which scans, windows and groups add floats; run this elsewhere");
    const ieee_mode mode;
    const std::lock_guard lock(mutex_);
    const built_kernel& built = kernels_.kernel_of(kernel);
    device_parts parts(device_);
    std::vector<kernel_argument> arguments;
    for (const ir::instruction& each : built.parameters) {
      const patterns::binding& bound = bindings[each.immediate];
      if (each.op == opcode::argument) arguments.push_back({nullptr, bound.word, size_of(each.type)});
      else
        arguments.push_back({.memory = &parts.of(bound.array.size != 0 ? bound.array : spare_, contents::current),
                             .is_only_read = each.op != opcode::output});
    }
    device_.launch(*built.loaded, {{groups, 1, 1}, {built.group_size, 1, 1}}, arguments);
    for (const ir::instruction& each : built.parameters)
      if (each.op == opcode::output) parts.mark_changed(bindings[each.immediate].array);
  }

  bits read(const array_ref& array, std::uint64_t index, bits /*assumed*/) override {
    bits word = 0;
    download(device_, &word, array.backing->on(device_, contents::current), offset_of(array) + index * sizeof(word),
             sizeof(word));
    return word;
  }

 private:
  const std::string& name_;
  driver& device_;
  kernel_cache& kernels_;
  std::mutex& mutex_;
  array_ref spare_ = allocate_array(1, sizeof(bits));  ///< stands for an empty one
};
}  // namespace weft::detail
