// A started device: its queues, its allocator, and every object that weft has made on it.
#pragma once

#include <weft/runtime/driver.hpp>
#include <weft/runtime/lifetime.hpp>
#include <weft/vulkan/allocator.hpp>
#include <weft/vulkan/facts.hpp>
#include <weft/vulkan/loader.hpp>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail::vulkan {
using lifetime = driver_lifetime<dialect::vulkan>;

/// The least that Vulkan guarantees.
inline constexpr std::uint32_t push_constant_bytes = 128;

class WEFT_SHARED context {
 public:
  /// The main lane is the `borrowed` queue of the program's `device`, if those are given.
  explicit context(hardware given, VkDevice device = VK_NULL_HANDLE, VkQueue borrowed = VK_NULL_HANDLE)
      : physical(std::move(given)), facts(facts_of(physical)), vk(physical.vk), device_(device), main_(borrowed) {}

  const hardware physical;
  const device_facts facts;
  functions vk;

  [[nodiscard]] VkDevice device() const { return device_; }
  [[nodiscard]] VkQueue queue(lane on) const { return on == lane::main ? main_ : aside_; }
  /// Vulkan leaves it to the program to keep threads apart on a queue.
  std::mutex& mutex_of(lane on) { return queue_mutexes_[queue(on) == main_ ? 0 : 1]; }
  [[nodiscard]] allocator& memory() const { return *allocator_; }
  [[nodiscard]] VkPipelineLayout layout() const { return *layout_; }

  /// Starts the device if need be. Throws if it cannot be used.
  void enter() {
    if (lifetime::has_ended()) fail(facts.description, " cannot be used in a forked child, or once exit has begun");
    if (state_.load(std::memory_order_acquire) == state::running) return;
    const std::scoped_lock lock(state_mutex_);
    if (state_ == state::ended) fail(facts.description, " cannot be used any more: ", why_ended_);
    if (state_ == state::new_made) start();
  }

  void check(VkResult result, const char* action) {
    if (result == VK_SUCCESS) return;
    if (result == VK_ERROR_DEVICE_LOST) end(describe(result, action));
    fail(lacks_memory(result) ? "out of memory on " : "on ", facts.description, ": ", describe(result, action));
  }

  /// As `check`, for a call whose failure drops commands, which may be another thread's.
  void check_or_end(VkResult result, const char* action) {
    if (result != VK_SUCCESS) end(describe(result, action));
    check(result, action);
  }

  /// Shares `value`. The last owner has `destroy` called with it, unless `destroy_all` was first.
  template <class T>
  std::shared_ptr<const T> own(T value, auto destroy) {
    struct holder {
      context* home;
      T value;
      std::uint64_t serial = 0;
      ~holder() { home->drop(serial); }
    };
    const std::shared_ptr<holder> held(new holder{this, value});
    const std::scoped_lock lock(objects_mutex_);
    objects_.emplace(held->serial = ++last_serial_, [=] { destroy(value); });
    return {held, &held->value};
  }

  /// One of the objects that Vulkan makes from a description and destroys by its handle.
  template <class Description, class Handle>
  std::shared_ptr<const Handle> make(VkResult (*create)(VkDevice, const Description*, const VkAllocationCallbacks*,
                                                        Handle*),
                                     void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                                     const Description& description, const char* action) {
    Handle made = VK_NULL_HANDLE;
    check(create(device_, &description, nullptr, &made), action);
    return own(made, [device = device_, destroy](Handle each) { destroy(device, each, nullptr); });
  }

  /// MoltenVK gives every dispatch that uses addresses all the buffers that have one. So there nothing is destroyed
  /// from the submission of a batch until none is left.
  void note_submission() {
    if (!physical.is_molten()) return;
    const std::scoped_lock lock(objects_mutex_);
    ++batches_;
  }

  void note_retirement() {
    if (!physical.is_molten()) return;
    const std::scoped_lock lock(objects_mutex_);
    if (--batches_ != 0) return;
    for (const std::uint64_t serial : std::exchange(dropped_, {})) destroy(serial);
  }

  /// Leaves nothing of weft's on the device, which must have finished weft's work.
  void destroy_all() {
    end("it was given back to the program");
    const std::scoped_lock lock(objects_mutex_);
    for (const auto& [serial, destroy] : std::exchange(objects_, {})) destroy();
    allocator_.reset();
  }

 private:
  enum class state : std::uint8_t { new_made, running, ended };

  void end(std::string reason) {
    const std::scoped_lock lock(state_mutex_);
    if (state_ != state::ended) why_ended_ = std::move(reason);
    state_ = state::ended;
  }

  void drop(std::uint64_t serial) {
    if (lifetime::has_ended()) return;
    const std::scoped_lock lock(objects_mutex_);
    if (batches_ == 0) destroy(serial);
    else dropped_.push_back(serial);
  }

  void destroy(std::uint64_t serial) {
    if (const auto found = objects_.extract(serial)) found.mapped()();
  }

  /// A step that failed is tried again by the next call.
  void start() {
    const std::uint32_t queues = std::min(physical.families[physical.family].queueCount, 2U);
    if (device_ == VK_NULL_HANDLE) create_device(queues);
    add_device_functions(vk, device_);
    if (main_ == VK_NULL_HANDLE) {
      vk.vkGetDeviceQueue(device_, physical.family, 0, &main_);
      vk.vkGetDeviceQueue(device_, physical.family, queues - 1, &aside_);
    }
    if (aside_ == VK_NULL_HANDLE) aside_ = main_;
    if (!allocator_) allocator_ = allocator_for(vk, physical.instance, physical.handle, device_);

    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};
    auto description = blank<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    description.pushConstantRangeCount = 1;
    description.pPushConstantRanges = &constants;
    layout_ = make(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout, description, "vkCreatePipelineLayout");
    state_ = state::running;
  }

  void create_device(std::uint32_t queues) {
    std::vector<const char*> extensions;
    if (physical.features.has(feature::clock)) extensions.push_back(VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
    // A device that has this must have it enabled. It withholds events and parts of drawing, none of which weft uses.
    if (const char* const subset = "VK_KHR_portability_subset"; physical.has(subset)) extensions.push_back(subset);
    feature_chain features(physical.features.has(feature::clock));
    physical.features.write_to(&features.first);

    const float priorities[] = {0.5F, 0.5F};
    const VkDeviceQueueCreateInfo family{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, physical.family, queues, priorities};
    auto description = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    description.pNext = &features.first;
    description.queueCreateInfoCount = 1;
    description.pQueueCreateInfos = &family;
    description.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
    description.ppEnabledExtensionNames = extensions.data();
    VkDevice made = VK_NULL_HANDLE;
    check(vk.vkCreateDevice(physical.handle, &description, nullptr, &made), "vkCreateDevice");
    device_ = made;
  }

  VkDevice device_;
  VkQueue main_, aside_ = VK_NULL_HANDLE;
  std::mutex queue_mutexes_[2], objects_mutex_;
  std::recursive_mutex state_mutex_;
  std::atomic<state> state_ = state::new_made;
  std::string why_ended_;
  std::unique_ptr<allocator> allocator_;
  std::uint64_t last_serial_ = 0;
  unsigned batches_ = 0;
  std::vector<std::uint64_t> dropped_;
  std::map<std::uint64_t, callback<void()>, std::greater<>> objects_;  ///< the newest first
  std::shared_ptr<const VkPipelineLayout> layout_;
};
}  // namespace weft::detail::vulkan
