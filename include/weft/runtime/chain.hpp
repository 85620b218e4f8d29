// Launches that a device is given all at once, so that it never waits for the host between them.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/runtime/launch.hpp>

#include <algorithm>
#include <memory>
#include <vector>

namespace weft::detail {
/// A launch does nothing if one before it has faulted. If the run throws, the error is that of link `completed`.
struct chain {
  static constexpr std::size_t most_links = 255;

  std::vector<const launch*> links;
  /// If set, the driver replays the commands, and keeps there what it needs. Otherwise each link is timed.
  std::unique_ptr<recording_of_commands>* recording = nullptr;

  /// If set, it is called when the device has been given every link, and may add some.
  callback<void()> add_links = nullptr;

  std::size_t completed = 0;  ///< the links that ran to their end
  std::vector<std::unique_ptr<stopwatch>> watches = {};
};

/// Whether a launch needs no copy before it or after it, once its buffers are on the device.
inline bool can_chain(const launch& work, const device_facts& facts) {
  const auto stays = [&](const array_ref& each) {
    if (each.size == 0) return true;
    if (each.backing == nullptr) return false;
    return offset_of(each) == 0 || (facts.part_alignment != 0 && offset_of(each) % facts.part_alignment == 0);
  };
  const ir::table_view code = work.what->source.code;
  // PoCL 3.1 is not to be trusted with a return before a barrier.
  const auto is_risky = [&](const ir::instruction& each) { return ir::is_collective(each.op); };
  return work.what->has_table() && !work.is_empty() && std::all_of(work.arrays.begin(), work.arrays.end(), stays) &&
         !(facts.is_processor && work.what->grouped && std::any_of(code.begin(), code.end(), is_risky));
}
}  // namespace weft::detail
