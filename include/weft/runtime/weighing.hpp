// Sets the cost model's figures for some work on each of some devices side by side.
#pragma once

#include <weft/runtime/description.hpp>
#include <weft/runtime/device.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace weft::detail {
/// Only a test changes it, so as to expect the same choices on any machine.
WEFT_SHARED inline model::host& this_host() {
  static model::host found{std::max(std::thread::hardware_concurrency(), 1U),
                           2U << std::max(cpu::supported_levels(), 1U)};
  return found;
}

inline std::string name_of(const accelerator* device) { return device != nullptr ? device->name() : "cpu"; }

inline std::string duration_text(double seconds) {
  const auto whole = [](double count) { return static_cast<std::uint64_t>(std::min(count + 0.5, 1e18)); };
  return seconds < 10e-6   ? concat(whole(seconds * 1e9), " ns")
         : seconds < 10e-3 ? concat(whole(seconds * 1e6), " us")
                           : concat(whole(seconds * 1e3), " ms");
}

class weighing {
 public:
  struct option {
    accelerator* device;  ///< null for the CPU
    model::estimate time;
    std::string lack;  ///< why it may not have the work; empty if it may
  };

  std::vector<option> options;

  weighing(const model::work& what, const touches& blocks, const std::vector<accelerator*>& devices, bool by_home) {
    for (accelerator* const each : devices) {
      const model::data arrays = model::data_on(each != nullptr ? each->own_driver() : nullptr, blocks, by_home);
      if (each == nullptr) options.push_back({each, model::on_cpu(what, this_host(), arrays), {}});
      else
        options.push_back({each, model::on_device(what, this_host(), each->facts(), arrays),
                           std::string(model::lack(what, each->facts(), arrays))});
    }
  }

  /// The fastest, or the first of several, that `try_out` does not throw on. Empty if there is none.
  std::optional<accelerator*> best(const callback<void(accelerator&)>& try_out) {
    for (;;) {
      option* found = nullptr;
      for (option& each : options)
        if (each.lack.empty() && (found == nullptr || each.time.seconds() < found->time.seconds())) found = &each;
      if (found == nullptr) return std::nullopt;
      try {
        if (found->device != nullptr) try_out(*found->device);
        return found->device;
      } catch (const error& failure) {
        const std::string_view message = failure.what();
        found->lack = concat("failed with \"", message.substr(0, message.find('\n')), "\"");
      }
    }
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const option& each : options)
      all += concat(all.empty() ? "" : "; ", name_of(each.device), " ",
                    each.lack.empty() ? "would take about " + duration_text(each.time.seconds()) : each.lack);
    return all;
  }
};
}  // namespace weft::detail
