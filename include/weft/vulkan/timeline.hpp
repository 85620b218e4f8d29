// One lane's commands, which are recorded and submitted in batches, and take effect in order.
#pragma once

#include <weft/vulkan/context.hpp>
#include <weft/vulkan/hazards.hpp>
#include <weft/vulkan/memory.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace weft::detail::vulkan {
inline void record_barrier(const functions& vk, VkCommandBuffer commands, VkPipelineStageFlags before,
                           VkPipelineStageFlags after) {
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vk.vkCmdPipelineBarrier(commands, before, after, 0, 1, &all, 0, nullptr, 0, nullptr);
}

/// A command buffer with a pool of its own, so that it can be recorded and destroyed with no regard for any other.
struct command_list {
  command_list(context& home, VkCommandBufferLevel level) {
    const VkCommandPoolCreateInfo description{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                              VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, home.physical.family};
    pool = home.make(home.vk.vkCreateCommandPool, home.vk.vkDestroyCommandPool, description, "vkCreateCommandPool");
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, *pool, level, 1};
    home.check(home.vk.vkAllocateCommandBuffers(home.device(), &one, &handle), "vkAllocateCommandBuffers");
  }

  std::shared_ptr<const VkCommandPool> pool;
  VkCommandBuffer handle = VK_NULL_HANDLE;
};

/// Each function is called with the context entered, and with the `turn` held.
class WEFT_SHARED timeline {
 public:
  using turn = std::unique_lock<std::mutex>;

  timeline(context& home, lane which) : home_(home), lane_(which) {}

  turn take_turn() { return turn(mutex_); }

  /// Where to record a command that makes these accesses.
  VkCommandBuffer next(std::span<const access> accesses) {
    if (!open_) open();
    if (hazards_.need_barrier(accesses)) record_barrier(home_.vk, open_->commands.handle, work_stages, work_stages);
    return open_->commands.handle;
  }

  /// Where to record a command that must not overlap with any before it.
  VkCommandBuffer after_all() {
    if (!open_) open();
    if (!hazards_.is_empty()) record_barrier(home_.vk, open_->commands.handle, work_stages, work_stages);
    hazards_.clear();
    return open_->commands.handle;
  }

  /// Keeps what the last command uses until it has ended.
  void keep(std::shared_ptr<const void> used) { open_->kept.push_back(std::move(used)); }

  /// Copies `from` to the host once the last command has ended, and before any wait for that returns.
  void deliver(void* to, const region& from) { open_->deliveries.push_back({static_cast<char*>(to), from}); }

  [[nodiscard]] bool will_deliver_to(const void* host, std::size_t bytes) const {
    const access wanted{reinterpret_cast<std::uintptr_t>(host), bytes, true};
    const auto touches = [&](const std::unique_ptr<batch>& each) {
      return each && std::any_of(each->deliveries.begin(), each->deliveries.end(), [&](const delivery& one) {
               return wanted.conflicts_with({reinterpret_cast<std::uintptr_t>(one.to), one.from.bytes, true});
             });
    };
    return touches(open_) || std::any_of(submitted_.begin(), submitted_.end(), touches);
  }

  /// The number of the batch that has the last command.
  [[nodiscard]] std::uint64_t position() const { return last_number_; }

  /// Follows a launch. A submission costs a system call, so the first after a wait starts at once, and the others in
  /// ever larger batches, which the device's backlog hides.
  void pace() {
    ++launches_since_wait_;
    if (std::has_single_bit(launches_since_wait_) || launches_since_wait_ % most_held_launches == 0) submit();
  }

  void submit() {
    if (!open_) return;
    // A fence alone does not make the device's writes visible to the host.
    record_barrier(home_.vk, open_->commands.handle, work_stages,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT);
    std::unique_ptr<batch> whole = std::move(open_);
    home_.check_or_end(home_.vk.vkEndCommandBuffer(whole->commands.handle), "vkEndCommandBuffer");
    auto submission = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    submission.commandBufferCount = 1;
    submission.pCommandBuffers = &whole->commands.handle;
    home_.note_submission();
    {
      const std::scoped_lock lock(home_.mutex_of(lane_));
      home_.check_or_end(home_.vk.vkQueueSubmit(home_.queue(lane_), 1, &submission, *whole->fence), "vkQueueSubmit");
    }
    submitted_.push_back(std::move(whole));
  }

  /// Returns when batch `number` has ended. Others may take their turn meanwhile.
  void wait_for(turn& held, std::uint64_t number) {
    if (open_ && open_->number <= number) submit();
    if (!submitted_.empty() && submitted_.front()->number <= number) {
      batch& last = *submitted_[std::min<std::size_t>(number - submitted_.front()->number, submitted_.size() - 1)];
      ++last.waiters;
      held.unlock();
      const VkResult result = home_.vk.vkWaitForFences(home_.device(), 1, last.fence.get(), VK_TRUE, UINT64_MAX);
      held.lock();
      --last.waiters;
      home_.check_or_end(result, "vkWaitForFences");
    }
    home_.enter();  // another thread may have failed to submit it
    while (!submitted_.empty() && submitted_.front()->number <= number) retire();
  }

  void wait(turn& held) {
    if (is_shared_ && !open_) open();
    launches_since_wait_ = 0;
    wait_for(held, last_number_);
  }

  /// Notes that the program submits to this queue too, so that a wait must also cover that work.
  void share() { is_shared_ = true; }

  /// Waits for what was submitted, whatever has failed, before the device goes away.
  void drain() const {
    for (const auto& each : submitted_)
      home_.vk.vkWaitForFences(home_.device(), 1, each->fence.get(), VK_TRUE, UINT64_MAX);
  }

 private:
  static constexpr VkPipelineStageFlags work_stages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  static constexpr unsigned most_held_launches = 64;

  struct delivery {
    char* to;
    region from;
  };

  struct batch {
    explicit batch(context& home)
        : commands(home, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
          fence(home.make(home.vk.vkCreateFence, home.vk.vkDestroyFence,
                          blank<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO), "vkCreateFence")) {}

    command_list commands;
    std::shared_ptr<const VkFence> fence;
    std::uint64_t number = 0;
    unsigned waiters = 0;  ///< its fence cannot be reset under them
    std::vector<std::shared_ptr<const void>> kept;
    std::vector<delivery> deliveries;
  };

  void open() {
    while (!submitted_.empty() && home_.vk.vkGetFenceStatus(home_.device(), *submitted_.front()->fence) == VK_SUCCESS)
      retire();
    auto spare = std::find_if(idle_.begin(), idle_.end(), [](const auto& each) { return each->waiters == 0; });
    if (spare == idle_.end()) spare = idle_.insert(spare, std::make_unique<batch>(home_));
    const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, nullptr};
    home_.check(home_.vk.vkResetFences(home_.device(), 1, (*spare)->fence.get()), "vkResetFences");
    home_.check(home_.vk.vkBeginCommandBuffer((*spare)->commands.handle, &once), "vkBeginCommandBuffer");
    open_ = std::move(*spare);
    idle_.erase(spare);
    open_->number = ++last_number_;
    hazards_.clear();
    // The program's own commands need not end with a barrier, as a batch does.
    if (is_shared_) record_barrier(home_.vk, open_->commands.handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, work_stages);
  }

  /// A fence covers all that was submitted before it, but a driver need not have signalled the earlier ones yet.
  void retire() {
    batch& oldest = *submitted_.front();
    home_.check_or_end(home_.vk.vkWaitForFences(home_.device(), 1, oldest.fence.get(), VK_TRUE, UINT64_MAX),
                       "vkWaitForFences");
    for (const delivery& each : oldest.deliveries) std::memcpy(each.to, each.from.mapped, each.from.bytes);
    oldest.deliveries.clear();
    oldest.kept.clear();
    idle_.push_back(std::move(submitted_.front()));
    submitted_.pop_front();
    home_.note_retirement();
  }

  context& home_;
  lane lane_;
  std::mutex mutex_;
  std::unique_ptr<batch> open_;
  std::deque<std::unique_ptr<batch>> submitted_;
  std::vector<std::unique_ptr<batch>> idle_;
  hazards hazards_;
  std::uint64_t last_number_ = 0;
  unsigned launches_since_wait_ = 0;
  bool is_shared_ = false;
};
}  // namespace weft::detail::vulkan
