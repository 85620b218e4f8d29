// Validates a launch.
#pragma once

#include <weft/check/launch.hpp>
#include <weft/check/unspecified.hpp>
#include <weft/runtime/launch_plan.hpp>
#include <weft/validate/copies.hpp>
#include <weft/validate/names.hpp>
#include <weft/validate/trial.hpp>

#include <algorithm>
#include <string>

namespace weft::detail::validation::inline WEFT_BUILD {
class kernel_trial : trial {
 public:
  kernel_trial(const bound_launch& bound, const validation_options& options)
      : trial(concat("the kernel ", bound.work.what->source.name), decided(bound.work, bound.place, false), options),
        work_(bound.work),
        kernel_(work_.what->source) {}

  validation_report run() {
    if (work_.what->is_hand_written) fail("the kernel ", kernel_.name, " was written by hand, and cannot be validated");
    if (work_.what->steps != nullptr) return run_steps();
    try {
      check_limits(work_, work_.what->shared_bytes, "any device", {});
    } catch (const error& thrown) {
      note_refusal(target_, thrown);
      return finish();
    }
    // What a kernel gives may depend on its groups, so all must use the same ones.
    if (work_.what->grouped && work_.group[0] == 0 && !work_.is_empty())
      work_.group = dividing_group(work_.grid, common_group_size());

    const launch wanted = on_copies();
    host_launch_frame frame(wanted);
    if (frame.group[0] == 0) frame.group = {std::clamp(work_.grid[0], 1U, usual_group_size), 1, 1};
    check::launch_interpreter reference(kernel_.recorded, frame);
    if (!work_.is_empty()) note_findings(work_, reference.run(options_.most_iterations));

    const check::unspecified open(kernel_.recorded, reference.shape, frame.arrays);
    for (const device each : devices_) try_on(each, wanted, reference, open);
    for (std::size_t i = 0; i < work_.arrays.size() && !report_.devices.empty(); ++i)
      if (work_.what->uses[i].written && open.argument(i))
        note(issue_kind::not_compared, severity::note,
             concat("argument ", i + 1,
                    " was not compared, because it may depend on the order of atomics, a clock or an impure function"));
    return finish();
  }

 private:
  static constexpr std::uint32_t usual_group_size = 256;

  [[nodiscard]] std::uint32_t common_group_size() const {
    std::uint32_t most = usual_group_size;
    for (const device each : devices_) most = std::min(most, std::bit_floor(each.capabilities().largest_group));
    return most;
  }

  [[nodiscard]] launch on_copies() const {
    launch copy = work_;
    copy.arrays = copies_of(work_.arrays);
    return copy;
  }

  void note_findings(const launch& work, const check::findings& found) {
    for (const auto& each : found.races)
      note(issue_kind::race, severity::error, race_text(work, each.what), each.count);
    for (const auto& each : found.unset_reads)
      note(issue_kind::unset_read, severity::error,
           concat(thread_name(work, each.thread), " reads ", location_name(work, each.what), ", which is unset"),
           each.count);
    for (const auto& each : found.faults)
      note(issue_kind::fault, severity::error, describe_fault(work, each.what), each.count);
    if (found.endless_thread != ir::no_row)
      note(issue_kind::endless_loop, severity::error,
           concat(thread_name(work, found.endless_thread), " is still in a while_ after ", options_.most_iterations,
                  " iterations: it never leaves, or waits for a thread that a device need not run first, or needs a "
                  "greater most_iterations"));
    for (const auto& each : found.overflows) note_overflow(each, thread_name(work, each.thread));

    if (found.endless_thread != ir::no_row) skip_devices(severity::note, "it might never end");
    else if (!found.races.empty() || !found.unset_reads.empty()) skip_devices(severity::note, "it could do anything");
    else if (!found.faults.empty() && !ir::contains(work.what->source.code, opcode::require))
      skip_devices(severity::note, "it is unchecked, and a fault could do anything");
    else if (!options_.repeat_effects && ir::contains(work.what->source.code, opcode::call))
      skip_devices(severity::warning, "it calls an impure function; repeat_effects allows that");
  }

  /// The interpreter takes an algorithm's steps as a GPU would.
  validation_report run_steps() {
    const launch wanted = on_copies();
    std::vector<const ir::written_kernel*> kernels;
    bool is_sound = true;
    const device_facts usual_gpu;
    work_.what->steps(wanted, {&usual_gpu, true, [&](const launch& step) {
                                 if (!is_sound) return;
                                 host_launch_frame frame(step);
                                 if (frame.group[0] == 0)
                                   frame.group = {std::min(step.grid[0], usual_group_size), 1, 1};
                                 kernels.push_back(&step.what->source);
                                 check::launch_interpreter reference(step.what->source.recorded, frame);
                                 note_findings(step, reference.run(options_.most_iterations));
                                 is_sound = !reference.found.lowest_fault().happened();
                               }});
    if (!is_sound) skip_devices(severity::note, "it faults");
    for (const device each : devices_) try_steps_on(each, wanted, kernels);
    return finish();
  }

  void try_steps_on(device where, const launch& wanted, std::span<const ir::written_kernel* const> kernels) {
    const launch got = on_copies();
    try {
      launch_on(decided(got, placement(where), false).target_accelerator(), got);
    } catch (const error& thrown) {
      return note_refusal(where, thrown);
    }
    report_.devices.push_back(where.name());
    std::string_view excuse;
    for (const ir::written_kernel* const each : kernels)
      if (excuse.empty()) excuse = excuse_for(each->code, each->mode, where);
    for (std::size_t i = 0; i < got.arrays.size(); ++i) {
      if (!work_.what->uses[i].written) continue;
      comparison differences(options_, excuse);
      compare(i, got.arrays[i], wanted.arrays[i], {}, differences);
      differences.report(where.name(), report_.issues);
    }
  }

  void try_on(device where, const launch& wanted, const check::launch_interpreter& reference,
              const check::unspecified& open) {
    const launch got = on_copies();
    ir::thread_fault fault;
    try {
      accelerator* const target = decided(got, placement(where), false).target_accelerator();
      fault = target != nullptr ? target->run(got) : launch_on_cpu(got);
    } catch (const error& thrown) {
      return note_refusal(where, thrown);
    }
    report_.devices.push_back(where.name());

    const ir::thread_fault expected = reference.found.lowest_fault();
    const std::string_view excuse = excuse_for(kernel_.code, kernel_.mode, where);
    if (fault.happened() || expected.happened())
      return compare(where, fault, expected, open.faults() || !excuse.empty());
    for (std::size_t i = 0; i < got.arrays.size(); ++i) {
      if (!work_.what->uses[i].written || open.argument(i)) continue;
      comparison differences(options_, excuse);
      compare(i, got.arrays[i], wanted.arrays[i], reference.memory.sums, differences);
      differences.report(where.name(), report_.issues);
    }
  }

  /// After a fault, a device may take the rest of the group through further barriers, and so come to another.
  void compare(device where, const ir::thread_fault& got, const ir::thread_fault& wanted, bool is_excused) {
    const auto text = [&](const ir::thread_fault& each) { return each.happened() ? describe_fault(work_, each) : ""; };
    const bool waits = std::any_of(kernel_.code.begin(), kernel_.code.end(),
                                   [](const ir::instruction& each) { return ir::is_collective(each.op); });
    compare_faults(where, text(got), text(wanted), is_excused || (waits && got.happened() && wanted.happened()));
  }

  void compare(std::size_t parameter, const array_ref& got, const array_ref& wanted,
               const decltype(check::watched_memory::sums)& sums, comparison& differences) const {
    const auto* const ours = static_cast<const char*>(wanted.data);
    const auto* const theirs = static_cast<const char*>(got.data);
    const ieee_mode mode;
    for (std::size_t start = 0; start < got.bytes(); start += got.element_size) {
      if (std::memcmp(theirs + start, ours + start, got.element_size) == 0) continue;
      kernel_.parameters[parameter].type->each_leaf([&](scalar leaf, std::uint32_t within) {
        const scalar type = stored_type(leaf);
        const std::size_t offset = start + within;
        const auto sum = sums.find(ours + offset);
        differences.add(type, check::load(theirs + offset, type), check::load(ours + offset, type),
                        sum != sums.end() ? slack_of(type, sum->second) : 0,
                        [&] { return element_name(work_, parameter, offset); });
      });
    }
  }

  /// In either order, each addition is off by at most half an ulp of the sum of magnitudes.
  static double slack_of(scalar type, const check::addends& sum) {
    return slack_for_sum(type, sum.magnitude,
                         static_cast<double>(sum.count) * (type == scalar::f32 ? 0x1p-23 : 0x1p-52));
  }

  launch work_;
  const ir::written_kernel& kernel_;
};
}  // namespace weft::detail::validation::inline WEFT_BUILD
