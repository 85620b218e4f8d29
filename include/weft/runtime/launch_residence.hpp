// A launch's arrays in one device's memory, for the length of one run.
#pragma once

#include <weft/runtime/device_parts.hpp>
#include <weft/runtime/launch.hpp>

#include <vector>

namespace weft::detail {
/// Buffers stay where they are. A host range gets a temporary copy, which arguments that are the same storage share.
class launch_residence {
 public:
  /// `spare` stands for each array that the kernel does not touch. If the launch `may_be_skipped`, every buffer keeps
  /// its contents.
  launch_residence(driver& device, const launch& work, const allocation& spare, bool may_be_skipped)
      : device_(device), work_(work), arrays_(work.arrays.size(), &spare) {
    std::vector<bool> uploaded;
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const array_ref& array = work.arrays[i];
      if (!is_touched(i)) continue;
      if (array.backing != nullptr) {
        arrays_[i] = &parts_.of(array, may_be_skipped || work.needs_contents(i) ? contents::current : contents::any);
        continue;
      }
      uploaded.resize(arrays_.size());
      std::size_t twin = 0;
      while (!is_touched(twin) || work.arrays[twin].data != array.data || work.arrays[twin].bytes() != array.bytes() ||
             work.arrays[twin].backing != nullptr)
        ++twin;
      arrays_[i] = twin < i ? arrays_[twin] : temporaries_.emplace_back(device.memory.take(array.bytes())).get();
      if (!work.needs_contents(i) || uploaded[twin]) continue;
      upload(device, *arrays_[i], 0, array.data, array.bytes());
      uploaded[twin] = true;
    }
  }

  [[nodiscard]] const allocation& array(std::size_t parameter) const { return *arrays_[parameter]; }

  const allocation& copy_of(std::span<const bits> scalars) {
    const std::size_t bytes = scalars.size_bytes();
    const allocation& memory = *temporaries_.emplace_back(device_.memory.take(bytes));
    upload(device_, memory, 0, scalars.data(), bytes);
    return memory;
  }

  /// Records that the device has changed the buffers that the kernel writes.
  void mark_buffers() const {
    for (std::size_t i = 0; i < arrays_.size(); ++i)
      if (is_written(i) && work_.arrays[i].backing != nullptr) parts_.mark_changed(work_.arrays[i]);
  }

  /// Brings back the host ranges that the kernel writes.
  void deliver() const {
    for (std::size_t i = 0; i < arrays_.size(); ++i)
      if (const array_ref& array = work_.arrays[i]; is_written(i) && array.backing == nullptr)
        download(device_, const_cast<void*>(array.data), *arrays_[i], 0, array.bytes());
  }

 private:
  [[nodiscard]] bool is_written(std::size_t i) const {
    return work_.arrays[i].size != 0 && work_.what->uses[i].written;
  }
  [[nodiscard]] bool is_touched(std::size_t i) const {
    return is_written(i) || (work_.arrays[i].size != 0 && work_.what->uses[i].read);
  }

  driver& device_;
  const launch& work_;
  std::vector<const allocation*> arrays_;
  device_parts parts_{device_};
  std::vector<memory_pool::lease> temporaries_;
};
}  // namespace weft::detail
