// Chooses a device by the cost model, for the automatic device and for what a set cannot split.
#pragma once

#include <weft/runtime/device_set.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {
/// Set in a child that was forked after devices were listed, where a driver's threads are gone and its locks may be
/// held.
WEFT_SHARED inline constinit std::atomic<bool> drivers_are_lost = false;

/// Whether they are the same device, or the same GPU through two back ends. Null is the CPU.
inline bool are_one(const accelerator* a, const accelerator* b) {
  return a == b || (a != nullptr && b != nullptr && are_twins(a->facts(), b->facts()));
}

class WEFT_SHARED device_chooser final : public chooser {
 public:
  [[nodiscard]] accelerator* choose(const job& work, const question& asked) const override {
    return choose_or_split(work, asked, [&](accelerator& device) { try_out(device, work.what); });
  }

  [[nodiscard]] accelerator* choose(const launch& work, const question& asked) const override {
    return choose_or_split(work, asked, [&](accelerator& device) {
      const auto build = [&](const launch& step) { try_out(device, step); };
      if (work.what->steps == nullptr) build(work);
      else work.what->steps(work, {&device.facts(), false, build});
    });
  }

  [[nodiscard]] accelerator* choose(const bound_job& work, std::span<const array_ref> outputs,
                                    const question& asked) const override {
    rehearsal notes;
    passes run(work.place, notes, nullptr);
    const bound_job last = prepared(work, run);
    model::work what;
    std::uint64_t made = 0, most_made = 0;
    for (const rehearsal::step& each : notes.steps) {
      model::add_step(what, each);
      made += bytes_in(each.written, 1);
      // A radix sort has two copies of its keys and their numbers.
      most_made = std::max(most_made, bytes_in(each.rows, each.table == nullptr ? sizeof(bits) : 0));
    }
    model::add_job(what, last.view());
    what.operator_rows = what.operator_rows != 0 ? std::max(what.operator_rows, last.rows) : 0;

    touches blocks;
    for (const array_ref& each : work.arrays) blocks.read(each, false);
    const bool has_arrays = !outputs.empty() && work.stages.record_leaves.empty();
    for (const ir::instruction& each : work.what->code)
      if (each.op == opcode::store)
        blocks.store(has_arrays ? &outputs[each.immediate] : nullptr, last.rows, size_of(each.type),
                     has_arrays && is_replaced_by(outputs[each.immediate], last.rows));
    for (const std::uint64_t bytes : {made / 2, made / 2, most_made, most_made, most_made, most_made})
      blocks.all.push_back({nullptr, nullptr, bytes, false, false, false, false});
    for (touch& each : blocks.all) each.streams = false;

    return choose_whole(what, blocks, asked, "it has earlier passes", [&](accelerator& device) {
      if (work.stages.only_copies) try_out(device, 0, [] {});  // its last table may never run
      else try_out(device, *work.what);
      for (const rehearsal::step& each : notes.steps)
        if (each.table != nullptr) try_out(device, *each.table);
    });
  }

  void each_candidate(const callback<void(accelerator&)>& build) const override {
    for (accelerator* const each : drivers_are_lost ? std::vector<accelerator*>() : listed()) {
      try {
        if (is_worth_a_start(each)) build(*each);
      } catch (const error&) {  // NOLINT(bugprone-empty-catch): it will be passed over for this work too
      }
    }
  }

  [[nodiscard]] accelerator* set_of(std::span<accelerator* const> given) const override {
    std::vector<accelerator*> members;
    for (accelerator* const each : given) {
      for (accelerator* const member : each != nullptr ? each->members() : std::vector{each})
        if (std::none_of(members.begin(), members.end(), [&](accelerator* other) { return are_one(other, member); }))
          members.push_back(member);
    }
    if (members.size() == 1) return members[0];
    const std::lock_guard lock(known().mutex);
    accelerator*& found = known().sets[members];
    if (found == nullptr) found = new set_of_devices(members);
    return found;
  }

 private:
  struct memory {
    std::mutex mutex;
    std::map<std::vector<accelerator*>, accelerator*> sets;
    std::map<std::pair<accelerator*, bits>, std::optional<error>> builds;
  };

  static memory& known() {
    static auto* const only = new memory;
    return *only;
  }

  /// A back end that cannot even list its devices hides no other's.
  static std::vector<accelerator*> listed() {
    for (backend_slot& slot : backends) {
      try {
        if (const auto may_have_gpu = slot.may_have_gpu.load(); may_have_gpu == nullptr || may_have_gpu())
          roster_of(slot);
      } catch (const error&) {  // NOLINT(bugprone-empty-catch)
      }
    }
    return automatic.members();
  }

  /// A GPU is, through the first back end that has it.
  static bool is_worth_a_start(const accelerator* device) {
    if (device == nullptr || device->facts().kind != device_kind::gpu) return false;
    const std::vector<accelerator*> all = automatic.members();
    return *std::find_if(all.begin(), all.end(), [&](accelerator* each) { return are_one(each, device); }) == device;
  }

  /// By contents, not by address, as a library may be unloaded. If two collide, one is run without having been tried.
  static bits hash_of(ir::table_view code, std::span<const bits> more) {
    bits hash = 0;
    const auto mix = [&](bits word) { hash = std::rotl((hash ^ word) * 0x9e37'79b9'7f4a'7c15, 29); };
    for (const ir::instruction& each : code) {
      mix(each.immediate);
      mix(bits{each.operands[0]} << 32 | each.operands[1]);
      mix(bits{each.operands[2]} << 32 | to_bits(each.op) << 8 | to_bits(each.type));
    }
    for (const bits word : more) mix(word);
    return hash;
  }

  /// Throws unless the device answers, has memory, and builds the work. To build takes the device's lock, and so would
  /// wait for all that it is running; hence each outcome is kept.
  static void try_out(accelerator& device, bits key, const callback<void()>& build) {
    driver& own = *device.own_driver();
    own.wait(lane::aside);
    own.memory.take(sizeof(bits));
    std::unique_lock lock(known().mutex);
    auto found = known().builds.find({&device, key});
    if (found == known().builds.end()) {
      lock.unlock();
      std::optional<error> failure;
      try {
        build();
      } catch (const error& thrown) {
        failure = thrown;
      }
      lock.lock();
      found = known().builds.emplace(std::pair(&device, key), failure).first;
    }
    if (found->second) throw error(*found->second);
  }

  static void try_out(accelerator& device, const program& what) {
    const bits mode[] = {to_bits(what.mode)};
    try_out(device, hash_of(what.code, mode), [&] { device.precompile(what); });
  }

  /// Only a kernel that is built tells how large its groups may be, and a launch of no threads checks that.
  static void try_out(accelerator& device, const launch& work) {
    const bits shape[] = {work.group[0], work.group[1], work.group[2], work.sized_shared_bytes};
    try_out(device, hash_of(work.what->source.code, shape), [&] {
      launch empty = work;
      empty.grid = {};
      device.run(empty);
    });
  }

  template <class Work>
  static accelerator* choose_or_split(const Work& work, const question& asked,
                                      const std::invocable<accelerator&> auto& try_out) {
    std::string why_whole;
    if (asked.among.form == device_form::set && !asked.is_whole) {
      const split plan(work, asked.among.members());
      if (!plan.parts.empty()) {
        if (asked.answer != nullptr) *asked.answer = concat(asked.among.name(), ", split (", plan.text(), ")");
        return &asked.among;
      }
      why_whole = plan.why_whole;
    }
    const model::work what = model::described(work);
    if (&asked.among == &automatic && asked.answer == nullptr &&
        is_plainly_for_cpu(what, work.arrays, outputs_of(work), asked.by_home))
      return nullptr;
    return choose_whole(what, touches_of(work), asked, why_whole, try_out);
  }

  static bool is_brief(const model::work& what) {
    return model::on_cpu(what, this_host()).seconds() < model::waking_seconds;
  }

  /// Whether `choose_whole` would give the CPU, found with no allocation, which would be a good part of a short call.
  static bool is_plainly_for_cpu(const model::work& what, std::span<const array_ref> inputs,
                                 std::span<const array_ref> outputs, bool by_home) {
    const auto is_buffer = [](const array_ref& each) { return each.backing != nullptr; };
    if (std::none_of(inputs.begin(), inputs.end(), is_buffer) &&
        std::none_of(outputs.begin(), outputs.end(), is_buffer))
      return is_brief(what);
    return model::on_cpu(what, this_host()).seconds() < model::least_device_seconds && are_on_host(inputs, by_home) &&
           are_on_host(outputs, by_home);
  }

  static std::span<const array_ref> outputs_of(const launch& /*work*/) { return {}; }
  static std::span<const array_ref> outputs_of(const job& work) {
    return work.output != nullptr ? work.output->arrays : std::span<const array_ref>();
  }

  /// A device is started only for work that is not brief. Any device may keep work whose data it holds.
  static std::vector<accelerator*> candidates(const model::work& what, const touches& blocks, bool by_home) {
    if (drivers_are_lost) return {nullptr};
    const bool wakes = !is_brief(what);
    std::vector<accelerator*> found = wakes ? listed() : automatic.members();
    std::erase_if(found, [&](accelerator* device) {
      const auto is_held = [&](const touch& each) {
        driver& own = *device->own_driver();
        return each.backing != nullptr && each.is_fetched && model::has(&own, *each.backing, by_home) &&
               each.backing->has_room_on(own);
      };
      return device != nullptr && !(wakes && is_worth_a_start(device)) &&
             std::none_of(blocks.all.begin(), blocks.all.end(), is_held);
    });
    return found;
  }

  static accelerator* choose_whole(const model::work& what, const touches& blocks, const question& asked,
                                   std::string_view why_whole, const std::invocable<accelerator&> auto& try_out) {
    const bool is_set = asked.among.form == device_form::set;
    const std::vector<accelerator*> devices = is_set ? asked.among.members() : candidates(what, blocks, asked.by_home);
    if (devices.size() == 1 && asked.answer == nullptr) return nullptr;
    // Reading a buffer changes where it is current, and the member that a set prefers must not change with that.
    weighing scales(what, blocks, devices, asked.by_home || is_set);
    // If no member of a set will do, the first gives its own result or its own error.
    accelerator* const chosen = scales.best(try_out).value_or(devices[0]);
    if (asked.answer == nullptr) return chosen;
    const char* const alone = devices.size() > 1 ? ""
                              : drivers_are_lost ? ", and this process was forked from one that had drivers"
                              : is_brief(what)   ? ", too little to start another device for"
                                                 : ", and there is no GPU";
    *asked.answer =
        concat(name_of(chosen),
               is_set ? concat(", chosen from ", asked.among.name(), " as ", why_whole) : ", chosen automatically",
               " (", scales.text(), alone, ")");
    return chosen;
  }
};

WEFT_SHARED inline constinit device_chooser the_chooser;
}  // namespace weft::detail
