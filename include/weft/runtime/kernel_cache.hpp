// One device's built kernels: in memory, and behind that on disk.
#pragma once

#include <weft/codegen/source.hpp>
#include <weft/patterns/pipeline.hpp>
#include <weft/runtime/disk_cache.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/job.hpp>

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace weft::detail {
/// From the disk if it can be, and otherwise compiled and then stored there.
inline std::unique_ptr<loaded_kernel> load_kernel(driver& device, const ir::kernel& kernel) {
  const kernel_source source{codegen::source({&kernel, 1}, device.facts().language), kernel.name,
                             kernel.mode == ir::precision::fast};
  const std::string key = concat(device.facts().identity, "\n", device.options(source), "\n", source.text);
  const disk_cache disk = default_disk_cache();
  if (const auto binary = disk.find(key)) {
    try {
      return device.load(source, *binary);
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): a binary that the driver refuses is only a miss
    }
  }
  const std::string binary = device.compile(source);
  auto loaded = device.load(source, binary);
  disk.store(key, binary);
  return loaded;
}

struct built_kernel {
  std::vector<ir::instruction> parameters;
  unsigned group_size = 1;
  std::unique_ptr<loaded_kernel> loaded;
};

/// Its user keeps threads apart.
class kernel_cache {
 public:
  kernel_cache(driver& device, patterns::machine target) : device_(device), target_(target) {}

  /// The kernels of `patterns::kernels_for`.
  const std::vector<built_kernel>& kernels_of(const program& what) {
    std::string key = key_of(concat(what.name, what.mode == ir::precision::fast ? "!" : "."), what.code);
    if (const auto known = built_.find(key); known != built_.end()) return known->second;
    std::vector<built_kernel> kernels;
    for (const ir::kernel& each : patterns::kernels_for(what.code, what.name, what.mode, target_))
      kernels.push_back(build(each));
    return built_.emplace(std::move(key), std::move(kernels)).first->second;
  }

  const built_kernel& kernel_of(const ir::kernel& kernel) {
    std::string key = key_of(concat(kernel.name, "/", kernel.group_size), kernel.code);
    if (const auto known = built_.find(key); known != built_.end()) return known->second[0];
    std::vector<built_kernel> one;
    one.push_back(build(kernel));
    return built_.emplace(std::move(key), std::move(one)).first->second[0];
  }

  /// How many kernels have been built or read from disk.
  [[nodiscard]] std::size_t size() const { return built_.size(); }

 private:
  /// By contents, not by address: pipelines of different types may share a table, and a library may be unloaded.
  static std::string key_of(std::string key, ir::table_view code) {
    for (const ir::instruction& each : code) {
      const bits words[] = {
          each.immediate, bits{each.operands[0]} << 32 | each.operands[1],
          bits{each.operands[2]} << 32 | static_cast<bits>(each.op) << 8 | static_cast<bits>(each.type)};
      key.append(reinterpret_cast<const char*>(words), sizeof(words));
    }
    return key;
  }

  built_kernel build(const ir::kernel& kernel) {
    built_kernel built{.parameters = {}, .group_size = kernel.group_size, .loaded = load_kernel(device_, kernel)};
    std::copy_if(kernel.code.begin(), kernel.code.end(), std::back_inserter(built.parameters), ir::is_kernel_parameter);
    return built;
  }

  driver& device_;
  patterns::machine target_;
  std::unordered_map<std::string, std::vector<built_kernel>> built_;
};
}  // namespace weft::detail
