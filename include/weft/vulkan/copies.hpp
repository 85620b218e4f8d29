// Fills and copies, at any byte, with staging for the host's memory that the device cannot reach.
#pragma once

#include <weft/vulkan/memory.hpp>
#include <weft/vulkan/timeline.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace weft::detail::vulkan {
/// Gives one transfer to a lane.
class copier {
 public:
  copier(context& home, heap& memory, timeline& line, timeline::turn& held)
      : home_(home), memory_(memory), line_(line), held_(held) {}

  void copy(const copy_end& to, const copy_end& from, std::size_t bytes) {
    const auto place = [&](const copy_end& end) { return region_of(*end.memory).part(end.offset, bytes); };
    if (to.memory == nullptr) download(static_cast<char*>(const_cast<void*>(to.host)), place(from));
    else if (from.memory == nullptr) upload(place(to), static_cast<const char*>(from.host));
    else record(place(to), place(from));
  }

  /// Vulkan fills only whole words, so the bytes at either end are copied.
  void clear(const region& target) {
    constexpr std::size_t word = 4;
    constexpr char zeros[word] = {};
    const std::size_t lead = std::min<std::size_t>(-target.offset % word, target.bytes);
    const std::size_t tail = (target.bytes - lead) % word;
    if (lead != 0) stage_upload(target.part(0, lead), zeros);
    if (tail != 0) stage_upload(target.part(target.bytes - tail, tail), zeros);
    const region words = target.part(lead, target.bytes - lead - tail);
    if (words.bytes == 0) return;
    home_.vk.vkCmdFillBuffer(line_.next(std::array{words.written()}), words.buffer, words.offset, words.bytes, 0);
    line_.keep(words.owner);
  }

 private:
  /// The runtime stages larger copies itself, and overlaps them, unless the device shares the host's memory.
  static constexpr std::size_t piece_bytes = 4 << 20;

  void upload(const region& to, const char* from) {
    if (line_.will_deliver_to(from, to.bytes)) line_.wait(held_);
    if (to.mapped != nullptr) {
      line_.wait(held_);
      unlocked([&] { std::memcpy(to.mapped, from, to.bytes); });
    } else if (const auto pinned = memory_.around(from, to.bytes)) {
      record(to, *pinned);
    } else {
      in_pieces(to, [&](const region& piece, std::size_t done) { stage_upload(piece, from + done); });
    }
  }

  void download(char* to, const region& from) {
    if (from.mapped != nullptr && from.is_cached) {
      line_.wait(held_);
      unlocked([&] { std::memcpy(to, from.mapped, from.bytes); });
    } else if (const auto pinned = memory_.around(to, from.bytes)) {
      record(*pinned, from);
    } else {
      in_pieces(from, [&](const region& piece, std::size_t done) {
        const region staging = staging_for(piece.bytes);
        record(staging, piece);
        line_.deliver(to + done, staging);
      });
    }
  }

  /// At most two pieces are staged at once. After an error, none is still on its way to the host.
  void in_pieces(const region& whole, const auto& give) {
    std::uint64_t before = 0;
    for (std::size_t done = 0; done < whole.bytes; done += piece_bytes) {
      give(whole.part(done, std::min(piece_bytes, whole.bytes - done)), done);
      if (whole.bytes <= piece_bytes) return;
      line_.submit();
      line_.wait_for(held_, std::exchange(before, line_.position()));
    }
  }

  void stage_upload(const region& to, const char* from) {
    const region staging = staging_for(to.bytes);
    std::memcpy(staging.mapped, from, to.bytes);
    record(to, staging);
  }

  region staging_for(std::size_t bytes) {
    std::optional<region> found = memory_.find_room(bytes, memory_kind::pinned);
    if (!found) line_.wait(held_), found = memory_.find_room(bytes, memory_kind::pinned);
    if (!found) fail("out of memory on ", home_.facts.description, ": no room to stage ", bytes, " bytes");
    return *found;
  }

  void record(const region& to, const region& from) {
    const VkBufferCopy bytes{from.offset, to.offset, to.bytes};
    home_.vk.vkCmdCopyBuffer(line_.next(std::array{to.written(), from.read()}), from.buffer, to.buffer, 1, &bytes);
    line_.keep(to.owner);
    line_.keep(from.owner);
  }

  void unlocked(const auto& work) {
    held_.unlock();
    work();
    held_.lock();
  }

  context& home_;
  heap& memory_;
  timeline& line_;
  timeline::turn& held_;
};
}  // namespace weft::detail::vulkan
