// Runs users' kernels on any driver.
#pragma once

#include <weft/ir/passes/trust.hpp>
#include <weft/patterns/written.hpp>
#include <weft/runtime/assurance.hpp>
#include <weft/runtime/chain.hpp>
#include <weft/runtime/fault_areas.hpp>
#include <weft/runtime/kernel_cache.hpp>
#include <weft/runtime/launch_residence.hpp>

#include <exception>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace weft::detail {
/// Its user keeps threads apart.
class launcher {
 public:
  launcher(const std::string& name, driver& device, patterns::machine target)
      : name_(name), device_(device), target_(target) {}

  /// Why the device cannot run the kernel; empty if it can.
  [[nodiscard]] std::string lack_for(const kernel_program& what) const {
    const ir::written_kernel& source = what.source;
    const device_capabilities& can = device_.facts().capabilities;
    const char* const feature = !can.double_precision && source.uses_double()             ? "double"
                                : !can.wide_atomics && ir::uses_wide_atomics(source.code) ? "64-bit atomics"
                                : !can.clock && ir::contains(source.code, opcode::clock)  ? "clock"
                                                                                          : nullptr;
    if (feature != nullptr) return concat(name_, " has no ", feature, ", which the kernel ", source.name, " uses");
    for (const ir::instruction& each : source.code) {
      if (each.op != opcode::call && each.op != opcode::pure_call) continue;
      if (const ir::external_function& function = *source.attachments[each.immediate].function;
          function.source(device_.facts().language).empty())
        return concat("the kernel ", source.name, " calls the external function ", function.name,
                      ", which has no source for ", name_);
    }
    const std::size_t bytes = ir::bytes_of(fit(what.source, false, false).code, opcode::shared),
                      most = device_.facts().fixed_shared_bytes;
    if (bytes <= most) return {};
    return concat("the kernel ", source.name, " needs ", bytes,
                  " bytes of shared memory of a fixed size, over the limit of ", most, " on ", name_);
  }

  void precompile(const kernel_program& what) {
    if (!lack_for(what).empty()) return;
    build(what, false, variant::plain);
    if (has_dear_checks(what)) build(what, false, variant::trusted);
  }

  [[nodiscard]] std::size_t kernels_built() const { return built_.size(); }

  ir::thread_fault run(const launch& work) {
    prepared ready;
    const bool is_large = uint128{work.grid[0]} * work.grid[1] * work.grid[2] >= many_threads;
    const bool is_trusted = is_large && has_dear_checks(*work.what) && assurance_.cannot_fault(work);
    prepare(ready, work, is_trusted ? variant::trusted : variant::plain, 0);
    if (ready.commands == 0) return {};
    launch_each(ready);
    ready.arrays.back().mark_buffers();
    const ir::thread_fault fault = ready.may_fault ? faults_.lowest(0) : ir::thread_fault{};
    if (!fault.happened()) faults_.note_clean(), ready.arrays.back().deliver();
    if (!ready.may_fault) device_.wait(lane::main);
    return fault;
  }

  void run(chain& work) {
    prepared ready;
    std::exception_ptr refusal;
    std::size_t given = 0;
    try {
      while (given < work.links.size()) {
        give(ready, work, given);
        if (++given == work.links.size() && work.add_links) work.add_links();
      }
    } catch (...) {
      refusal = std::current_exception();
    }
    if (ready.commands != 0 && work.recording != nullptr)
      device_.replay({commands_.data(), ready.commands}, *work.recording);

    if (!ready.may_fault) {
      device_.wait(lane::main);
    } else if (faults_.has_any()) {
      work.completed = 0;  // if even the next copy fails, none is known to be sound
      work.completed = faults_.faulted_link(given);
      fail(describe_fault(*work.links[work.completed], faults_.lowest(work.completed)));
    }
    work.completed = given;
    if (given != 0) faults_.note_clean();
    if (refusal) std::rethrow_exception(refusal);
  }

  command command_for(const launch& work, launch_residence& arrays) {
    const built& kernel = build(*work.what, false, variant::plain);
    command made{kernel.loaded.get(), {.group_size = work.group}, {}};
    list_arguments(made.arguments, kernel, work, arrays, {}, 0);
    return made;
  }

 private:
  /// Fewer take under a millisecond, and are not worth a second build.
  static constexpr unsigned many_threads = 1 << 16;

  /// A kernel that cannot fault is `trusted` with no checks. In a chain, one may be `linked` to those before it.
  enum class variant : std::uint8_t { plain, trusted, linked };

  struct built {
    std::vector<ir::device_parameter> parameters;
    std::vector<unsigned> slot_sizes;
    std::size_t shared_bytes;
    bool may_fault;
    std::unique_ptr<loaded_kernel> loaded;
  };

  /// The commands of some launches, and what those refer to.
  struct prepared {
    std::size_t commands = 0;  ///< at the start of `commands_`
    std::list<launch_residence> arrays;
    bool may_fault = false;
  };

  /// A processor runs both sides of a shader's branches, so each thread pays for reporting a fault that it does not
  /// have.
  [[nodiscard]] bool has_dear_checks(const kernel_program& what) const {
    return target_.is_shader && device_.facts().is_processor && ir::contains(what.source.code, opcode::require);
  }

  void launch_each(const prepared& ready) {
    for (const command& each : std::span(commands_).first(ready.commands))
      device_.launch(*each.kernel, each.shape, each.arguments);
  }

  /// The links before the first that can fault need no checks, and no test of those before them.
  void give(prepared& ready, chain& work, std::size_t link) {
    const launch& next = *work.links[link];
    const variant form = ready.may_fault                                          ? variant::linked
                         : !ir::contains(next.what->source.code, opcode::require) ? variant::plain
                         : assurance_.cannot_fault(next)                          ? variant::trusted
                                                                                  : variant::linked;
    if (work.recording == nullptr) ready.commands = 0;
    prepare(ready, next, form, link);
    if (work.recording == nullptr) work.watches.push_back(device_.time([&] { launch_each(ready); }));
    ready.arrays.back().mark_buffers();
  }

  /// Checks a launch, moves its arrays, and adds its commands.
  void prepare(prepared& ready, const launch& work, variant form, std::size_t link) {
    const device_facts& facts = device_.facts();
    const built* kernel = &build(*work.what, false, form);
    device_capabilities limits = facts.capabilities;
    limits.largest_group = std::min(limits.largest_group, kernel->loaded->largest_group);
    check_limits(work, kernel->shared_bytes, name_, limits);
    for (std::size_t d = 0; d < 3; ++d)
      if (work.group[d] > facts.largest_group_size[d])
        fail("a group of ", to_text(work.group), " threads is over the limit of ", to_text(facts.largest_group_size),
             " for the kernel ", work.what->source.name, " on ", name_);
    if (work.is_empty()) return;

    launch_shape shape{.group_size = group_for(work, limits.largest_group), .shared_bytes = work.sized_shared_bytes};
    ir::extents groups{};
    for (std::size_t d = 0; d < 3; ++d) {
      groups[d] = (work.grid[d] - 1) / shape.group_size[d] + 1;
      if (groups[d] > facts.most_groups[d]) kernel = &build(*work.what, true, form);
    }
    if (ready.arrays.empty()) faults_.clear();
    launch_residence& arrays = ready.arrays.emplace_back(device_, work, *faults_.of_link(0), ready.may_fault);
    std::size_t made = ready.commands;
    ir::extents first{};
    for (first[2] = 0; first[2] < groups[2]; first[2] += shape.groups[2])
      for (first[1] = 0; first[1] < groups[1]; first[1] += shape.groups[1])
        for (first[0] = 0; first[0] < groups[0]; first[0] += shape.groups[0]) {
          for (std::size_t d = 0; d < 3; ++d) shape.groups[d] = std::min(groups[d] - first[d], facts.most_groups[d]);
          command& next = made < commands_.size() ? commands_[made] : commands_.emplace_back();
          next.kernel = kernel->loaded.get(), next.shape = shape;
          list_arguments(next.arguments, *kernel, work, arrays, first, link);
          ++made;
        }
    ready.commands = made;
    ready.may_fault |= kernel->may_fault;
  }

  [[nodiscard]] ir::kernel fit(const ir::written_kernel& written, bool sliced, bool linked) const {
    return patterns::fit(written, "weft_kernel_" + codegen::identifier(written.name), target_, sliced, linked);
  }

  const built& build(const kernel_program& what, bool sliced, variant form) {
    if (std::uint64_t none = 0; *what.serial == none) what.serial->compare_exchange_strong(none, ++last_kernel_serial);
    const std::uint64_t key = 8 * *what.serial + 2 * to_bits(form) + (sliced ? 1 : 0);
    if (const auto known = built_.find(key); known != built_.end()) return known->second;
    if (const std::string lack = lack_for(what); !lack.empty()) fail(lack);

    ir::written_kernel written = what.source;
    const bool linked = form == variant::linked;
    const ir::table unchecked = form == variant::trusted ? ir::without_requirements(written.code) : ir::table{};
    if (form == variant::trusted) written.code = unchecked;
    std::vector<ir::parameter> parameters(written.parameters.begin(), written.parameters.end());
    if (linked) {
      parameters.push_back({ir::role::in, &described<std::uint32_t>::type, 1, written.slots(), 1});
      parameters.push_back({ir::role::inout, &described<std::uint32_t>::type, 1, written.slots() + 1, 1});
      parameters.push_back({ir::role::arg, &described<std::int32_t>::type, 1, written.slots() + 2, 1});
    }
    written.parameters = parameters;
    const ir::kernel kernel = fit(written, sliced, linked);
    built made{ir::parameters_of(kernel),
               {},
               ir::bytes_of(kernel.code, opcode::shared),
               ir::contains(kernel.code, opcode::report),
               load_kernel(device_, kernel)};
    for (unsigned slot = 0; slot < written.slots(); ++slot) made.slot_sizes.push_back(size_of(written.slot_type(slot)));
    return built_.emplace(key, std::move(made)).first->second;
  }

  /// A kernel that cannot tell its groups gets one of two shapes, because some drivers compile it again for each.
  [[nodiscard]] ir::extents group_for(const launch& work, std::uint32_t largest) const {
    if (work.group[0] != 0) return work.group;
    const ir::extents& sizes = device_.facts().largest_group_size;
    const std::uint32_t most = std::bit_floor(std::min({largest, 256U, sizes[0], sizes[1]}));
    if (work.what->grouped) return dividing_group(work.grid, most);
    const bool is_tall = ir::uses_dimension(work.what->source.code, 1) && work.grid[1] >= 8 && most >= 64;
    return is_tall ? ir::extents{32, most / 32, 1} : ir::extents{most, 1, 1};
  }

  void list_arguments(std::vector<kernel_argument>& all, const built& kernel, const launch& work,
                      launch_residence& arrays, const ir::extents& first, std::size_t link) {
    slots_ = work.scalars;
    slots_.resize(kernel.slot_sizes.size(), link);  // the sizes of a chain's arrays are never read
    all.clear();
    for (const auto [what, which] : kernel.parameters) {
      using enum ir::device_parameter::kind;
      if (what == array && which < work.arrays.size())
        all.push_back({.memory = &arrays.array(which), .is_only_read = !work.what->uses[which].written});
      else if (what == array && which == work.arrays.size())
        all.push_back({.memory = faults_.of_link(link + 1), .is_only_read = true});
      else if (what == array) all.push_back({faults_.skipped()});
      else if (what == slot) all.push_back({nullptr, slots_[which], kernel.slot_sizes[which]});
      else if (what == all_slots) all.push_back({&arrays.copy_of(slots_)});
      else if (what == faults) all.push_back({faults_.of_link(link)});
      else all.push_back({nullptr, (what == grid_size ? work.grid : first)[which], sizeof(std::int32_t)});
    }
  }

  const std::string& name_;
  driver& device_;
  patterns::machine target_;
  std::map<std::uint64_t, built> built_;
  assurance assurance_;
  std::vector<command> commands_;  ///< this and the next are kept only for their memory
  std::vector<bits> slots_;
  fault_areas faults_{device_};
};
}  // namespace weft::detail
