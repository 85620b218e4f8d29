// The device that stands for weft's own choice, and how the rest of weft reaches what makes that choice.
#pragma once

#include <weft/runtime/registry.hpp>

#include <atomic>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {
struct bound_job;

struct question {
  accelerator& among;             ///< a set, or the automatic device
  bool by_home = false;           ///< a buffer counts as being only where it was last written
  std::string* answer = nullptr;  ///< gets the choice and its reason, for people to read
  bool is_whole = false;          ///< the set has found that it cannot split the work
};

/// Only the files that include a back end compile its implementation: without one there is nothing to choose.
class WEFT_SHARED chooser {
 public:
  /// Each gives one device, null for the CPU, or a set that will split the work.
  [[nodiscard]] virtual accelerator* choose(const job& work, const question& asked) const = 0;
  [[nodiscard]] virtual accelerator* choose(const launch& work, const question& asked) const = 0;
  /// For work that has earlier passes, and stores in `outputs` if it stores in arrays.
  [[nodiscard]] virtual accelerator* choose(const bound_job& work, std::span<const array_ref> outputs,
                                            const question& asked) const = 0;

  /// Calls `build` with each device that work may go to unasked, and passes over those that fail.
  virtual void each_candidate(const callback<void(accelerator&)>& build) const = 0;

  /// The same object for the same members. If `given` are one device in all, that device.
  [[nodiscard]] virtual accelerator* set_of(std::span<accelerator* const> given) const = 0;

 protected:
  ~chooser() = default;
};

/// Null until a back end joins.
WEFT_SHARED inline constinit std::atomic<const chooser*> joined_chooser = nullptr;

/// It runs nothing itself: work is first `decided`.
class WEFT_SHARED automatic_device final : public accelerator {
 public:
  constexpr automatic_device() : accelerator(device_form::automatic) {}

  [[nodiscard]] const std::string& name() const override { return facts().platform; }
  [[nodiscard]] const device_facts& facts() const override {
    static const auto* const known = [] {
      auto* const made = new device_facts;
      made->description = "the device that weft expects to be fastest, for each call";
      made->kind = device_kind::other;
      made->platform = "auto";
      return made;
    }();
    return *known;
  }

  /// The CPU, and the devices that have been listed.
  std::vector<accelerator*> members() override {
    std::vector<accelerator*> all(1);
    for (const backend_slot& slot : backends)
      if (const roster* const listed = slot.opened)
        for (accelerator* const each : listed->devices) all.push_back(each);
    return all;
  }

  void precompile(const program& what) override { build(what); }
  void precompile(const kernel_program& what) override { build(what); }
  driver* own_driver() override { return nullptr; }
  void wait() override {}

  std::uint64_t run(const job& /*work*/, bits* /*results*/) override { undecided(); }
  ir::thread_fault run(const launch& /*work*/) override { undecided(); }
  void run(chain& /*work*/) override { undecided(); }
  operators& query_operators() override { undecided(); }

 private:
  static void build(const auto& what) {
    if (const chooser* const model = joined_chooser)
      model->each_candidate([&](accelerator& each) { each.precompile(what); });
  }

  [[noreturn]] static void undecided() { internal_error("no device was chosen for this work"); }
};

WEFT_SHARED inline constinit automatic_device automatic;

WEFT_COLD inline void explain_default(std::string& answer, bool has_chooser) {
  answer = concat("cpu, chosen automatically (",
                  has_chooser ? "it is small, and its data is there)" : "no other back end has joined)");
}

/// What `chooser::choose` gives, whether or not a back end has joined.
template <class... Work>
WEFT_INLINE accelerator* answer_to(const question& asked, bool is_small, const Work&... work) {
  const chooser* const model = joined_chooser;
  if (model != nullptr && !(is_small && &asked.among == &automatic)) return model->choose(work..., asked);
  if (asked.answer != nullptr) explain_default(*asked.answer, model != nullptr);
  return nullptr;
}
}  // namespace weft::detail
