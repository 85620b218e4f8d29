// Runs the rows of a pipeline or an element-wise kernel on several devices at once.
#pragma once

#include <weft/runtime/fusion.hpp>
#include <weft/runtime/job_parts.hpp>
#include <weft/runtime/launching.hpp>
#include <weft/runtime/split.hpp>

#include <algorithm>
#include <exception>
#include <string>
#include <thread>
#include <vector>

namespace weft::detail {
/// Calls `run` with the number of each part, the CPU's on this thread, whose arena it is to use, and each other's on a
/// thread of its own. Gives what each threw.
inline std::vector<std::exception_ptr> at_once(const split& plan, const callback<void(std::size_t)>& run) {
  std::vector<std::exception_ptr> thrown(plan.parts.size());
  const auto guarded = [&](std::size_t part) {
    try {
      run(part);
    } catch (...) {
      thrown[part] = std::current_exception();
    }
  };
  std::size_t own = 0;
  for (std::size_t i = 0; i < thrown.size(); ++i) own = plan.parts[i].device == nullptr ? i : own;
  std::vector<std::thread> threads;
  threads.reserve(thrown.size());
  for (std::size_t i = 0; i < thrown.size(); ++i) {
    try {
      if (i != own) threads.emplace_back(guarded, i);
    } catch (const std::exception&) {
      guarded(i);  // the system has no thread to give
    }
  }
  guarded(own);
  for (std::thread& each : threads) each.join();
  return thrown;
}

/// One run of a job that is split.
class split_job {
 public:
  split_job(const job& work, const split& plan)
      : work_(work), plan_(plan), parts_(work), sets_(plan.parts.size() * ir::most_results) {}

  /// As `accelerator::run`.
  std::uint64_t run(bits* results) {
    if (work_.output == nullptr) return reduce(results), 0;
    results[ir::fault_position] = ir::no_row;
    std::vector<std::uint64_t> places{0};
    if (work_.what.count != nullptr && !is_sound(run_parts([&](std::size_t i) { run_part(i, nullptr); }), results))
      return 0;
    for (std::size_t i = 0; i < plan_.parts.size(); ++i)
      places.push_back(places[i] + (work_.what.count != nullptr ? results_of(i)[1] : plan_.parts[i].count));
    const std::uint64_t rows = places.back();

    in_place_ = check_overlaps(work_);
    std::vector<array_ref> outputs = parts_.outputs_on_host(rows), spare;
    if (rows == 0) return 0;
    // A sink takes its rows in order, and parts do not end in order.
    const ir::drain& sink = work_.output->sink;
    for (const ir::instruction& each : work_.what.code) {
      if (each.op != opcode::store || sink.take == nullptr) continue;
      spare.push_back(allocate_array(rows, size_of(each.type), contents::any));
      outputs.push_back(borrowed_array(spare.back().data, rows, size_of(each.type)));
    }
    const std::size_t ran = run_parts([&](std::size_t i) {
      if (places[i + 1] == places[i]) return;
      const bool is_at_own_place = plan_.parts[i].device == nullptr && work_.what.count == nullptr;
      const std::vector<array_ref> rest = rest_of(outputs, is_at_own_place ? 0 : places[i]);
      given_arrays output(rest);
      run_part(i, &output);
    });
    if (!is_sound(ran, results)) return 0;
    if (sink.take != nullptr) sink.take(sink.state, addresses_of(outputs).data(), rows);
    return rows;
  }

 private:
  static std::vector<void*> addresses_of(std::span<const array_ref> arrays) {
    std::vector<void*> all;
    for (const array_ref& each : arrays) all.push_back(const_cast<void*>(each.data));
    return all;
  }

  bits* results_of(std::size_t part) { return &sets_[part * ir::most_results]; }

  void run_part(std::size_t index, destination* output) {
    const auto [device, first, count] = plan_.parts[index];
    if (device != nullptr) {
      parts_.run(first, count, output, results_of(index),
                 [target = device](const job& part, bits* own) { return target->run(part, own); });
      return;
    }
    const ieee_mode mode;
    host_frame frame({work_.what, first + count, work_.scalars, work_.arrays, nullptr, first});
    const std::vector<void*> outputs = output != nullptr ? addresses_of(output->arrays) : std::vector<void*>();
    frame.outputs = outputs.data();
    frame.in_place = in_place_;
    (output == nullptr && work_.what.count != nullptr ? work_.what.count : work_.what.run)(frame, results_of(index));
  }

  /// Gives the number of parts that matter: none after a fault or a row that ends a search. Throws what those threw.
  std::size_t run_parts(const callback<void(std::size_t)>& run) {
    const std::vector<std::exception_ptr> thrown = at_once(plan_, run);
    for (std::size_t i = 0; i < thrown.size(); ++i) {
      if (thrown[i]) std::rethrow_exception(thrown[i]);
      if (parts_.halted(results_of(i))) return i + 1;
    }
    return thrown.size();
  }

  bool is_sound(std::size_t parts, bits* results) {
    results[ir::fault_position] = results_of(parts - 1)[ir::fault_position];
    return results[ir::fault_position] == ir::no_row;
  }

  void reduce(bits* results) {
    const std::size_t count = run_parts([&](std::size_t i) { run_part(i, nullptr); });
    std::vector<bits> sets;
    for (std::size_t i = 0; i < count; ++i)
      sets.insert(sets.end(), results_of(i), results_of(i) + ir::result_count(work_.what.code));
    parts_.merge(sets, count, results);
  }

  const job& work_;
  const split& plan_;
  job_parts parts_;
  std::vector<bits> sets_;
  bool in_place_ = false;
};

/// Never destroyed.
class set_of_devices final : public accelerator {
 public:
  /// There are several, so one at least is not the CPU.
  explicit set_of_devices(std::vector<accelerator*> given) : accelerator(device_form::set), members_(std::move(given)) {
    for (accelerator* const member : members_) {
      const device each = device_access::handle_to(member);
      const bool is_first = name_.empty();
      name_ += concat(is_first ? "" : "+", each.name());
      facts_.description += concat(is_first ? "a set of: " : "; ", each.description());
      facts_.kind = is_first || facts_.kind == each.kind() ? each.kind() : device_kind::other;
      facts_.vendor = is_first || facts_.vendor == each.vendor() ? each.vendor() : "";
      facts_.platform = is_first || facts_.platform == each.platform() ? each.platform() : "";
      const device_capabilities a = facts_.capabilities, b = each.capabilities();
      facts_.capabilities = {a.double_precision && b.double_precision,
                             a.exact_division && b.exact_division,
                             a.subnormals && b.subnormals,
                             a.wide_atomics && b.wide_atomics,
                             a.clock && b.clock,
                             std::min(a.largest_group, b.largest_group),
                             std::min(a.shared_bytes, b.shared_bytes),
                             false,
                             a.persistent_rings && b.persistent_rings,
                             std::min(a.longest_loop, b.longest_loop)};
      if (member != nullptr) drivers_.push_back(member);
    }
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const device_facts& facts() const override { return facts_; }
  std::vector<accelerator*> members() override { return members_; }
  driver* own_driver() override { return nullptr; }

  void precompile(const program& what) override {
    for (accelerator* const each : drivers_) each->precompile(what);
  }
  void precompile(const kernel_program& what) override {
    for (accelerator* const each : drivers_) each->precompile(what);
  }
  void wait() override {
    for (accelerator* const each : drivers_) each->wait();
  }

  std::uint64_t run(const job& work, bits* results) override {
    const ieee_mode mode;
    if (const split plan(work, members_); !plan.parts.empty()) {
      settings_for(plan);
      return split_job(work, plan).run(results);
    }
    if (accelerator* const member = joined_chooser.load()->choose(work, {*this, false, nullptr, true}))
      return member->run(work, results);
    return work.output != nullptr ? store_on_cpu(work, check_overlaps(work), results)
                                  : work.what.run(host_frame(work), results);
  }

  ir::thread_fault run(const launch& work) override {
    const split plan(work, members_);
    if (plan.parts.empty()) {
      accelerator* const member = joined_chooser.load()->choose(work, {*this, false, nullptr, true});
      return launch_on(member, work);
    }
    settings_for(plan);
    for (std::size_t i = 0; i < work.arrays.size(); ++i) {
      const ir::array_use& use = work.what->uses[i];
      if (use.written) writable(work.arrays[i], 0);
      else if (use.read && work.arrays[i].backing != nullptr) work.arrays[i].backing->to_host();
    }
    const elementwise rows = *as_elementwise(work);
    for (const std::exception_ptr& thrown : at_once(plan, [&](std::size_t i) {
           const auto first = static_cast<std::uint32_t>(plan.parts[i].first);
           const auto count = static_cast<std::uint32_t>(plan.parts[i].count);
           if (accelerator* const device = plan.parts[i].device) device->run(part_of(rows, first, count));
           else run_on_cpu(rows, first, count);
         }))
      if (thrown) std::rethrow_exception(thrown);
    return {};
  }

  void run(chain& /*work*/) override { internal_error("a set runs no chain"); }
  operators& query_operators() override { internal_error("a set has no operators"); }

 private:
  /// A bad setting must throw before any part has stored a row.
  static void settings_for(const split& plan) {
    for (const split::part& each : plan.parts)
      if (each.device == nullptr) cpu::settings();
  }

  std::vector<accelerator*> members_, drivers_;
  std::string name_;
  device_facts facts_;
};
}  // namespace weft::detail
