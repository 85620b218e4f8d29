// Runs a launch on a device, and raises its fault.
#pragma once

#include <weft/runtime/launch.hpp>
#include <weft/runtime/pending.hpp>
#include <weft/runtime/placement.hpp>
#include <weft/runtime/steps.hpp>
#include <weft/runtime/storage.hpp>
#include <weft/runtime/traced_call.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace weft::detail {
/// A launch's arguments as the host's code takes them. It fetches every array that a device has changed.
class host_launch_frame : public ir::launch_frame {
 public:
  explicit host_launch_frame(const launch& work)
      : ir::launch_frame{work.grid,
                         work.group[0] != 0 || !work.what->grouped ? work.group : dividing_group(work.grid),
                         work.scalars.data(),
                         nullptr,
                         work.what->source.attachments.data(),
                         work.sized_shared_bytes},
        many_(work.arrays.size() > std::size(few_) ? work.arrays.size() : 0) {
    void** const addresses = many_.empty() ? few_ : many_.data();
    only_replaces = true;
    for (std::size_t i = 0; i < work.arrays.size(); ++i) {
      const array_ref& array = work.arrays[i];
      const ir::array_use& use = work.what->uses[i];
      if (array.backing != nullptr && work.needs_contents(i)) array.backing->to_host();
      addresses[i] = const_cast<void*>(array.data);
      if (use.replaced && replaced == nullptr) replaced = array.data, replaced_size = array.element_size;
      for (std::size_t j = 0; use.written && j < work.arrays.size(); ++j)
        only_replaces &= !work.what->uses[j].read || work.arrays[j].data != array.data;
    }
    arrays = addresses;
  }
  host_launch_frame(const host_launch_frame&) = delete;
  host_launch_frame& operator=(const host_launch_frame&) = delete;

 private:
  void* few_[16];
  std::vector<void*> many_;
};

inline ir::thread_fault launch_on_cpu(const launch& work) {
  cpu::settings();  // a bad one must throw before an array's copy on a device is given up
  check_limits(work, work.what->shared_bytes, "cpu", {});
  if (work.is_empty()) return {};
  const host_launch_frame frame(work);
  for (std::size_t i = 0; i < work.arrays.size(); ++i)
    if (work.arrays[i].backing != nullptr && work.what->uses[i].written) work.arrays[i].backing->changed_on(nullptr);
  return work.what->run(frame);
}

/// Null is the CPU. An algorithm throws the fault of a step.
WEFT_OUTLINE inline ir::thread_fault launch_on(accelerator* target, const launch& work) {
  if (work.what->steps == nullptr || (target != nullptr ? target->form == device_form::set : work.what->run != nullptr))
    return target != nullptr ? target->run(work) : launch_on_cpu(work);
  work.what->steps(work, {target != nullptr ? &target->facts() : nullptr, true, [&](const launch& step) {
                            const ir::thread_fault fault = launch_on(target, step);
                            if (fault.happened()) fail(describe_fault_in(work, step, fault));
                          }});
  return {};
}

inline void await_pending(const launch& work) {
  for (std::size_t i = 0; i < work.arrays.size(); ++i) await_pending(work.arrays[i], work.what->uses[i].written);
}

/// Whether the automatic choice is the CPU, with no need to ask the model.
inline bool is_small(const launch& work, bool by_home) {
  if (work.what->steps != nullptr) return false;
  const ir::table_view code = work.what->source.code;
  const uint128 threads = uint128{work.grid[0]} * work.grid[1] * work.grid[2];
  const auto loops = [](const ir::instruction& each) {
    return each.op == opcode::begin_for || each.op == opcode::begin_loop;
  };
  return (threads <= few_threads ||
          (threads * code.size() <= few_instructions && std::none_of(code.begin(), code.end(), loops))) &&
         are_on_host(work.arrays, by_home);
}

/// The device that the automatic one chooses for `work`; any other placement as it is.
inline placement decided(const launch& work, placement place, bool by_home) {
  if (place.target_accelerator() != &automatic) return place;
  return placement(answer_to({automatic, by_home}, is_small(work, by_home), work));
}

/// Where `work` would run and why, for people to read.
inline std::string whereabouts(const launch& work, placement place) {
  std::string text = place.text();
  if (place.is_open()) answer_to({*place.target_accelerator(), false, &text}, is_small(work, false), work);
  return text;
}

WEFT_OUTLINE inline void execute(const launch& work, placement place) {
  await_pending(work);
  const bool is_automatic = place.form() == device_form::automatic;
  place = decided(work, place, false);
  const traced_call traced(work.what->source.name, place);
  accelerator* const target = place.target_accelerator();
  ir::thread_fault fault;
  try {
    fault = launch_on(target, work);
  } catch (const no_room&) {
    if (!is_automatic || target == nullptr) throw;
    fault = launch_on(nullptr, work);
  }
  if (fault.happened()) fail(describe_fault(work, fault));
}
}  // namespace weft::detail
