// Times commands by a timestamp on either side of them.
#pragma once

#include <weft/vulkan/timeline.hpp>

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace weft::detail::vulkan {
/// A device's timestamps. A pool of queries is an allocation of device memory, so each is used again and again.
class WEFT_SHARED clock {
 public:
  struct query {
    VkQueryPool pool;
    std::uint32_t index;
  };
  using stamp = std::shared_ptr<const query>;

  explicit clock(context& home) : home_(home) {}

  [[nodiscard]] unsigned valid_bits() const {
    return home_.physical.families[home_.physical.family].timestampValidBits;
  }

  /// Records the moment at which all earlier commands have ended. No later one starts before those have.
  stamp record(timeline& line) {
    stamp taken = take();
    VkCommandBuffer commands = line.after_all();
    home_.vk.vkCmdResetQueryPool(commands, taken->pool, taken->index, 1);
    home_.vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, taken->pool, taken->index);
    line.keep(taken);
    return taken;
  }

  /// Their batches have ended.
  std::uint64_t nanoseconds_between(const query& first, const query& last) {
    // lavapipe answers from the state of its queue, which must not be given work meanwhile.
    std::unique_lock lock(home_.mutex_of(lane::main), std::defer_lock);
    if (home_.physical.is_lavapipe()) lock.lock();
    const std::uint64_t ticks = (read(last) - read(first)) & UINT64_MAX >> (64 - valid_bits());
    VkPhysicalDeviceProperties now{};  // MoltenVK measures the period as it goes
    home_.vk.vkGetPhysicalDeviceProperties(home_.physical.handle, &now);
    return static_cast<std::uint64_t>(static_cast<double>(ticks) * now.limits.timestampPeriod);
  }

 private:
  static constexpr std::uint32_t queries_in_a_pool = 64;

  stamp take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      const VkQueryPoolCreateInfo description{
          VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, queries_in_a_pool, 0};
      pools_.push_back(
          home_.make(home_.vk.vkCreateQueryPool, home_.vk.vkDestroyQueryPool, description, "vkCreateQueryPool"));
      idle_.reserve(pools_.size() * queries_in_a_pool);  // so that taking one back cannot fail
      for (std::uint32_t i = 0; i < queries_in_a_pool; ++i)
        idle_.push_back(&queries_.emplace_back(query{*pools_.back(), i}));
    }
    const query* const taken = idle_.back();
    idle_.pop_back();
    lock.unlock();
    return {taken, [this](const query* each) {
              if (lifetime::has_ended()) return;
              const std::scoped_lock again(mutex_);
              idle_.push_back(each);
            }};
  }

  std::uint64_t read(const query& which) {
    std::uint64_t ticks = 0;
    home_.check(home_.vk.vkGetQueryPoolResults(home_.device(), which.pool, which.index, 1, sizeof(ticks), &ticks,
                                               sizeof(ticks), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "vkGetQueryPoolResults");
    return ticks;
  }

  context& home_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const VkQueryPool>> pools_;
  std::deque<query> queries_;
  std::vector<const query*> idle_;
};

struct WEFT_SHARED watch final : stopwatch {
  watch(context& on, clock& by, timeline& along, const clock::stamp& start)
      : home(on), source(by), line(along), first(start), last(start), position(along.position()) {}

  std::uint64_t nanoseconds() override {
    home.enter();
    timeline::turn held = line.take_turn();
    line.wait_for(held, position);
    held.unlock();
    return source.nanoseconds_between(*first, *last);
  }

  context& home;
  clock& source;
  timeline& line;
  clock::stamp first, last;
  std::uint64_t position;  ///< of `last`
};
}  // namespace weft::detail::vulkan
