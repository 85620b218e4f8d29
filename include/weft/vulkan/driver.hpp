// The driver interface on one Vulkan device.
#pragma once

#include <weft/runtime/disk_cache.hpp>
#include <weft/runtime/driver.hpp>
#include <weft/runtime/timing_scope.hpp>
#include <weft/vulkan/compiler.hpp>
#include <weft/vulkan/copies.hpp>
#include <weft/vulkan/fused.hpp>
#include <weft/vulkan/recording.hpp>
#include <weft/vulkan/watch.hpp>

#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail::vulkan {
class WEFT_SHARED driver final : public detail::driver {
 public:
  explicit driver(hardware physical, VkDevice device = VK_NULL_HANDLE, VkQueue borrowed = VK_NULL_HANDLE)
      : context_(std::move(physical), device, borrowed), is_borrowed_(borrowed != VK_NULL_HANDLE) {
    if (is_borrowed_) main_.share();
  }

  [[nodiscard]] const device_facts& facts() const override { return context_.facts; }
  context& own_context() { return context_; }
  [[nodiscard]] bool is_borrowed() const { return is_borrowed_; }

  std::unique_ptr<allocation> allocate(std::size_t bytes, memory_kind kind) override {
    enter();
    std::optional<region> found = heap_.find_room(bytes, kind);
    if (!found && bytes <= facts().largest_allocation) {  // commands may be all that keeps some blocks
      wait(lane::main), wait(lane::aside);
      found = heap_.find_room(bytes, kind);
    }
    if (!found)
      fail("out of memory on ", facts().description, ": no room for ", bytes, " bytes, where one array may take ",
           facts().largest_allocation);
    if (kind != memory_kind::device) heap_.note(*found);
    return std::make_unique<block>(*found, kind != memory_kind::device);
  }

  std::unique_ptr<allocation> part_of(const allocation& whole, std::size_t offset, std::size_t bytes) override {
    return std::make_unique<block>(region_of(whole).part(offset, bytes), whole.host_address != nullptr);
  }

  void clear(allocation& target, std::size_t bytes) override {
    give(main_,
         [&](timeline::turn& held) { copier(context_, heap_, main_, held).clear(region_of(target).part(0, bytes)); });
  }

  void start_copy(const copy_end& to, const copy_end& from, std::size_t bytes, lane on) override {
    timeline& line = line_of(on);
    const timeline::turn after =
        give(line, [&](timeline::turn& held) { copier(context_, heap_, line, held).copy(to, from, bytes); });
    if (bytes >= least_eager_bytes) line.submit();
  }

  /// `fast_math` needs no option: such source does not say `precise`. Whether `fma` fuses follows from the identity.
  [[nodiscard]] std::string options(const kernel_source& /*source*/) const override {
    return controls_.text() + macros_;
  }

  std::string compile(const kernel_source& source) override {
    const std::vector<std::uint32_t> words =
        controls_.applied_to(spirv_of(source, macros_ + (fuses() ? "#define WEFT_FUSED_FMA 1\n" : "")));
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(words[0]));
    return seal(concat(source.entry, "\n", bytes));
  }

  /// Every module's entry point is `main`, so the binary starts with the kernel's own name.
  std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) override {
    enter();
    std::optional<std::string_view> contents = unseal(binary);
    if (!contents) fail("the binary of ", source.label(), " is damaged");
    if (!contents->starts_with(source.entry + "\n")) fail("a binary does not hold ", source.label());
    contents->remove_prefix(source.entry.size() + 1);
    std::vector<std::uint32_t> words(contents->size() / sizeof(std::uint32_t));
    std::memcpy(words.data(), contents->data(), words.size() * sizeof(words[0]));
    return std::make_unique<kernel>(context_, words, source.label());
  }

  void launch(const loaded_kernel& loaded, const launch_shape& shape,
              std::span<const kernel_argument> arguments) override {
    enter();
    const dispatch one(loaded, shape, arguments);
    const region spilled = one.spill(context_, heap_);
    timeline::turn held = give(main_, [&](timeline::turn&) {
      one.record(context_, main_.next(one.accesses), spilled);
      main_.keep(one.pipeline);
      if (spilled.owner) main_.keep(spilled.owner);
      keep(arguments);
    });
    follow_launch(held, is_novel(loaded));
  }

  void replay(std::span<const command> commands, std::unique_ptr<recording_of_commands>& kept) override {
    enter();
    std::vector<dispatch> all;
    all.reserve(commands.size());
    for (const command& each : commands) all.emplace_back(*each.kernel, each.shape, each.arguments);
    if (!kept) kept = std::make_unique<recording>();
    std::shared_ptr<const recorded_chain>& chain = static_cast<recording&>(*kept).chain;
    if (!chain || chain->dispatches != all) chain = std::make_shared<recorded_chain>(context_, heap_, std::move(all));
    bool has_novelty = false;
    timeline::turn held = give(main_, [&](timeline::turn&) {
      context_.vk.vkCmdExecuteCommands(main_.next(chain->accesses), 1, &chain->commands.handle);
      main_.keep(chain);
      for (const command& each : commands) keep(each.arguments), has_novelty |= is_novel(*each.kernel);
    });
    follow_launch(held, has_novelty);
  }

  std::unique_ptr<stopwatch> time(const callback<void()>& work) override {
    timing_scope<watch> scope(*this);
    work();
    return std::move(scope.watch);
  }

  void wait(lane on) override {
    enter();
    timeline::turn held = line_of(on).take_turn();
    line_of(on).wait(held);
  }

  /// Submits all that the main lane has been given, for a program that is to add commands of its own.
  void hand_over() {
    enter();
    const timeline::turn held = main_.take_turn();
    main_.share();
    main_.submit();
  }

  /// Even a device that was lost has objects to destroy.
  void give_back() {
    if (lifetime::has_ended() || std::exchange(is_given_back_, true)) return;
    drain();
    lifetime::forget(this);
    context_.destroy_all();
  }

 private:
  /// A smaller copy takes less time than a submission, and goes with the next.
  static constexpr std::size_t least_eager_bytes = 64 << 10;

  timeline& line_of(lane on) { return on == lane::main ? main_ : aside_; }

  void enter() {
    context_.enter();
    std::call_once(watched_, [this] { lifetime::watch(this, [this] { drain(); }); });
  }

  bool fuses() {
    enter();
    const std::scoped_lock lock(fuses_mutex_);
    if (!fuses_) fuses_ = has_fused_fma(context_, heap_, main_, macros_);
    return *fuses_;
  }

  void drain() {
    for (timeline* const line : {&main_, &aside_}) {
      const timeline::turn held = line->take_turn();
      line->drain();
    }
  }

  /// Has `record` give one command, between timestamps if it is timed.
  timeline::turn give(timeline& line, const auto& record) {
    enter();
    timeline::turn held = line.take_turn();
    const auto each_watch = [&](const auto& visit) {
      if (clock_.valid_bits() != 0) timing_scope<watch>::each(*this, visit);
    };
    clock::stamp start, end;
    each_watch([&](std::unique_ptr<watch>& each) {
      if (!each && !start) start = clock_.record(line);
      if (!each) each = std::make_unique<watch>(context_, clock_, line, start);
    });
    record(held);
    each_watch([&](std::unique_ptr<watch>& each) {
      if (!end) end = clock_.record(line);
      each->last = end;
      each->position = line.position();
    });
    return held;
  }

  void keep(std::span<const kernel_argument> arguments) {
    for (const kernel_argument& each : arguments)
      if (each.memory != nullptr) main_.keep(region_of(*each.memory).owner);
  }

  [[nodiscard]] bool is_novel(const loaded_kernel& loaded) const {
    return context_.physical.is_lavapipe() && static_cast<const kernel&>(loaded).take_novelty();
  }

  /// lavapipe compiles a pipeline at its first launch, on a thread of its own, which exit must not dismantle.
  void follow_launch(timeline::turn& held, bool compiles) {
    if (!compiles) return main_.pace();
    main_.wait(held);
    held.unlock();
    lifetime::renew();
  }

  context context_;
  const bool is_borrowed_;
  bool is_given_back_ = false;
  const float_controls controls_{context_.physical};
  /// What generated source may take for granted. lavapipe divides as the processor does, and its doubles are cheap.
  const std::string macros_ =
      context_.physical.is_lavapipe() ? "#define WEFT_EXACT_DIVISION 1\n#define WEFT_QUICK_DOUBLE 1\n" : "";
  std::mutex fuses_mutex_;
  std::optional<bool> fuses_;
  heap heap_{context_};
  clock clock_{context_};
  timeline main_{context_, lane::main}, aside_{context_, lane::aside};
  std::once_flag watched_;
};
}  // namespace weft::detail::vulkan
