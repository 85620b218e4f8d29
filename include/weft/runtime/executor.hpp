// Runs jobs on any driver.
#pragma once

#include <weft/patterns/operators.hpp>
#include <weft/runtime/device_workshop.hpp>
#include <weft/runtime/execute.hpp>
#include <weft/runtime/kernel_cache.hpp>
#include <weft/runtime/launcher.hpp>
#include <weft/runtime/registry.hpp>
#include <weft/runtime/residence.hpp>
#include <weft/runtime/stream.hpp>

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace weft::detail {
inline patterns::machine machine_of(const device_facts& facts) {
  patterns::machine target = patterns::machine::of(facts.language);
  const unsigned widest = std::min(facts.capabilities.largest_group, facts.largest_group_size[0]);
  // A processor runs a shader's threads in the lanes of its vectors. On lavapipe with AVX2, a sum or a map in groups of
  // 8 took 0.7 to 0.9 of the time that it took in groups of 64.
  if (facts.is_processor) target.group_size = target.is_shader ? 8 : 1;
  target.group_size = std::min(target.group_size, std::bit_floor(widest));
  // The patterns take up to this much for each thread, and Vulkan guarantees a group only 16 KiB.
  constexpr std::size_t shared_bytes_of_thread = 128;
  if (target.is_shader)
    target.group_size = static_cast<unsigned>(std::clamp<std::size_t>(
        std::bit_floor(facts.fixed_shared_bytes / shared_bytes_of_thread), 1, target.group_size));
  target.limits_loops = facts.capabilities.longest_loop != SIZE_MAX;
  target.needs_closing_barriers &= facts.is_processor;
  return target;
}

/// Runs one job at a time, as the driver's one queue would anyway.
class executor final : public accelerator {
 public:
  executor(std::string name, std::unique_ptr<driver> device, patterns::machine target)
      : accelerator(device_form::one),
        name_(std::move(name)),
        device_(std::move(device)),
        target_(target),
        kernels_(*device_, target),
        launcher_(name_, *device_, target),
        workshop_(name_, *device_, target, kernels_, mutex_) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const device_facts& facts() const override { return device_->facts(); }
  [[nodiscard]] std::size_t programs_built() {
    const std::lock_guard lock(mutex_);
    return kernels_.size() + launcher_.kernels_built();
  }

  void precompile(const program& what) override {
    const ieee_mode mode;
    const std::lock_guard lock(mutex_);
    if (supports(what)) kernels_.kernels_of(what);
  }

  void precompile(const kernel_program& what) override {
    const ieee_mode mode;
    const std::lock_guard lock(mutex_);
    launcher_.precompile(what);
  }

  driver* own_driver() override { return device_.get(); }
  std::vector<accelerator*> members() override { return {this}; }
  operators& query_operators() override { return operators_; }
  void wait() override { device_->wait(lane::main); }

  ir::thread_fault run(const launch& work) override {
    const ieee_mode mode;
    const std::lock_guard lock(mutex_);
    return launcher_.run(work);
  }

  void run(chain& work) override {
    const ieee_mode mode;
    const std::lock_guard lock(mutex_);
    launcher_.run(work);
  }

  command command_for(const detail::launch& work, launch_residence& arrays) override {
    const ieee_mode mode;
    const std::lock_guard lock(mutex_);
    return launcher_.command_for(work, arrays);
  }

  std::uint64_t run(const job& work, bits* results) override {
    // A driver's compiler runs on this thread, and on some processors so do the kernels.
    const ieee_mode mode;
    if (!supports(work.what))
      fail(name_, " has no double, which this ", work.what.name,
           " uses; write float constants as 1.0f, or run it elsewhere");
    if (work.rows == work.first) {
      if (work.output != nullptr) work.output->reserve(0);
      // With no rows there is no work to place, and the CPU loop gives each aggregate's starting value.
      if (work.output == nullptr)
        work.what.run(host_frame({work.what, 0, work.scalars, work.arrays}, host_frame::for_merging{}), results);
      results[ir::fault_position] = ir::no_row;
      return 0;
    }
    const std::lock_guard lock(mutex_);
    if (!scratch_)
      scratch_ = device_->memory.take(
          patterns::most_groups(target_, facts().compute_units) * ir::most_results * sizeof(bits), variety::lasting);
    try {
      if (work.first == 0 && footprint(*device_, touches_of(work)).fits) return run_whole(work, false, results);
    } catch (const no_room&) {  // NOLINT(bugprone-empty-catch): others hold some of the device, and chunks may yet fit
    }
    return stream(name_, *device_, work, [this](const job& chunk, bits* own) { return run_whole(chunk, true, own); })
        .run(results);
  }

 private:
  /// Each chunk of a stream takes blocks of the same sizes, however many rows it keeps, so that the pool has them.
  std::uint64_t run_whole(const job& work, bool is_chunk, bits* results) {
    const auto& kernels = kernels_.kernels_of(work.what);
    residence arrays(*device_, work);
    return kernels.size() == 1 ? sweep(work, kernels[0], arrays, results)
                               : filter(work, kernels[0], kernels[1], arrays, is_chunk, results);
  }

  [[nodiscard]] bool supports(const program& what) const {
    return facts().capabilities.double_precision || !ir::uses_type(what.code, scalar::f64);
  }

  [[nodiscard]] patterns::slice slice_after(const job& work, std::uint64_t done) const {
    return patterns::next_slice(work.what.code, target_, facts().compute_units, done, work.rows);
  }

  void launch(const job& work, const built_kernel& kernel, residence& arrays, const patterns::slice& part) {
    std::vector<kernel_argument> arguments;
    std::uint32_t header[ir::fault_header_words] = {};
    memory_pool::lease faults;
    for (const ir::instruction& each : kernel.parameters) {
      kernel_argument& argument = arguments.emplace_back(kernel_argument{.size = size_of(each.type)});
      switch (static_cast<ir::extra>(each.immediate)) {
        case ir::extra::first_row: argument.value = part.first_row; break;
        case ir::extra::rows: argument.value = part.rows; break;
        case ir::extra::groups: argument.value = part.groups; break;
        case ir::extra::group_rows: argument.value = part.group_rows; break;
        case ir::extra::partials:
        case ir::extra::offsets: argument.memory = scratch_.get(); break;
        case ir::extra::faults:
          faults = device_->memory.take(sizeof(header));
          device_->clear(*faults, sizeof(header));
          argument.memory = faults.get();
          break;
        case ir::extra::scalars: argument.memory = &arrays.scalars(); break;
        default:
          if (each.op == opcode::argument) argument.value = work.scalars[each.immediate];
          else
            argument.memory = each.op == opcode::input ? &arrays.input(each.immediate) : &arrays.output(each.immediate);
      }
    }
    device_->launch(*kernel.loaded, {{part.groups, 1, 1}, {kernel.group_size, 1, 1}}, arguments);
    if (!faults) return;
    download(*device_, header, *faults, 0, sizeof(header));
    if (header[1] != 0)
      fail(describe_long_loop(facts().capabilities.longest_loop, concat("a fold of this ", work.what.name)));
  }

  /// The `size` results of each group of the last launch. A table that cannot fault leaves its first unwritten.
  std::vector<bits> partials(const patterns::slice& part, std::size_t size, ir::table_view code) {
    std::vector<bits> sets(part.groups * size);
    const bool finds_faults = std::any_of(code.begin(), code.end(), [](const ir::instruction& each) {
      return each.op == opcode::result && each.immediate == ir::fault_position;
    });
    if (finds_faults || size > 1) download(*device_, sets.data(), *scratch_, 0, sets.size() * sizeof(bits));
    for (std::size_t i = ir::fault_position; !finds_faults && i < sets.size(); i += size) sets[i] = ir::no_row;

    for (const ir::instruction& each : code) {
      const ir::instruction& aggregate = code[each.operands[0]];
      if (each.op != opcode::result || aggregate.op != opcode::sum || code[aggregate.operands[0]].type != scalar::f32)
        continue;
      for (std::size_t i = each.immediate; i < sets.size(); i += size)
        sets[i] = to_bits(double{from_bits<float>(sets[i])});
    }
    return sets;
  }

  std::uint64_t sweep(const job& work, const built_kernel& kernel, residence& arrays, bits* results) {
    const ir::table_view code = work.what.code;
    const std::size_t size = ir::result_count(code);
    if (work.output != nullptr) {
      work.output->reserve(work.rows);
      arrays.prepare_outputs(work.rows, work.rows);
    }
    std::vector<bits> slices;
    const host_frame frame(work, host_frame::for_merging{});
    for (std::uint64_t done = 0; done < work.rows;) {
      const patterns::slice part = slice_after(work, done);
      launch(work, kernel, arrays, part);
      if (work.output != nullptr) arrays.mark_buffers();
      std::vector<bits> sets = partials(part, size, code);
      work.what.merge(frame, sets.data(), part.groups);
      slices.insert(slices.end(), sets.data(), sets.data() + size);
      done = sets[ir::halting_position(code)] != ir::no_row ? work.rows : done + part.rows;
    }
    work.what.merge(frame, slices.data(), slices.size() / size);
    std::copy_n(slices.begin(), size, results);
    if (work.output == nullptr || results[ir::fault_position] != ir::no_row) return 0;
    arrays.deliver();
    device_->wait(lane::main);
    return work.rows;
  }

  std::uint64_t filter(const job& work, const built_kernel& count, const built_kernel& compact, residence& arrays,
                       bool is_chunk, bits* results) {
    std::vector<bits> offsets;  // of every group of every launch
    std::uint64_t kept = 0;
    results[ir::fault_position] = ir::no_row;
    for (std::uint64_t done = 0; done < work.rows; done += slice_after(work, done).rows) {
      const patterns::slice part = slice_after(work, done);
      launch(work, count, arrays, part);
      const std::vector<bits> sets = partials(part, 2, work.what.code);
      for (std::size_t group = 0; group < part.groups; ++group) {
        results[ir::fault_position] = sets[2 * group + ir::fault_position];
        if (results[ir::fault_position] != ir::no_row) return 0;
        offsets.push_back(std::exchange(kept, kept + sets[2 * group + 1]));
      }
    }
    work.output->reserve(kept);
    if (kept == 0) return 0;

    arrays.prepare_outputs(kept, is_chunk ? work.rows : kept);
    const bits* next = offsets.data();
    for (std::uint64_t done = 0; done < work.rows; done += slice_after(work, done).rows) {
      const patterns::slice part = slice_after(work, done);
      upload(*device_, *scratch_, 0, std::exchange(next, next + part.groups), part.groups * sizeof(bits));
      launch(work, compact, arrays, part);
      arrays.mark_buffers();
    }
    arrays.deliver();
    device_->wait(lane::main);
    return kept;
  }

  std::string name_;
  std::unique_ptr<driver> device_;
  patterns::machine target_;
  std::mutex mutex_;
  kernel_cache kernels_;
  launcher launcher_;
  device_workshop workshop_;
  patterns::gpu_operators operators_{workshop_};
  memory_pool::lease scratch_;  ///< a launch's partial results, or its offsets
};
}  // namespace weft::detail
