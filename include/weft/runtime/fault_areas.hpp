// Where one device's kernels note their faults, and how the host reads them.
#pragma once

#include <weft/ir/kernel.hpp>
#include <weft/runtime/chain.hpp>
#include <weft/runtime/transfer.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail {
/// Neighbours in a chain report to different areas, and a launch on its own counts as the first link.
class fault_areas {
 public:
  explicit fault_areas(driver& device) : device_(device) {}

  [[nodiscard]] const allocation* of_link(std::size_t link) const { return areas_[link % 2].get(); }
  /// A flag for each link, of whether the one before it was skipped.
  [[nodiscard]] const allocation* skipped() const { return skipped_.get(); }

  /// Comes before the first launch. Unless `note_clean` follows the last, the next call clears them again.
  void clear() {
    if (!skipped_) {
      for (memory_pool::lease& each : areas_)
        each = device_.memory.take((ir::fault_header_words + ir::most_fault_entries * ir::fault_entry_words) * word,
                                   variety::lasting);
      skipped_ = device_.memory.take(sizeof(flags_), variety::lasting);
      may_have_entries_ = true;
    }
    if (!std::exchange(may_have_entries_, true)) return;
    for (const memory_pool::lease& each : areas_) device_.clear(*each, ir::fault_header_words * word);
    device_.clear(*skipped_, sizeof(flags_));
  }

  void note_clean() { may_have_entries_ = false; }

  /// Waits for the device, and tells whether any link has faulted.
  bool has_any() {
    for (std::size_t area = 0; area < 2; ++area)
      device_.start_copy(copy_end::on_host(&entries_[area]), {areas_[area].get(), word}, word, lane::main);
    device_.wait(lane::main);
    return (entries_[0] | entries_[1]) != 0;
  }

  /// Which of so many has: the last that was not skipped.
  std::size_t faulted_link(std::size_t links) {
    download(device_, flags_, *skipped_, 0, sizeof(flags_));
    return static_cast<std::size_t>(std::find(flags_ + 2, flags_ + 1 + links, 1U) - (flags_ + 2));
  }

  ir::thread_fault lowest(std::size_t link) {
    std::uint32_t header[ir::fault_header_words] = {};
    download(device_, header, *of_link(link), 0, sizeof(header));
    if ((header[1] & ir::loop_was_cut) != 0)
      return {0, ir::cause{ir::cause::long_loop, static_cast<std::uint32_t>(device_.facts().capabilities.longest_loop)}
                     .immediate()};
    std::vector<std::uint32_t> words(std::size_t{std::min(header[1], ir::most_fault_entries)} * ir::fault_entry_words);
    if (!words.empty())
      download(device_, words.data(), *of_link(link), sizeof(header), words.size() * sizeof(words[0]));
    ir::thread_fault found;
    for (std::size_t i = 0; i < words.size(); i += ir::fault_entry_words)
      if (const bits thread = bits{words[i + 1]} << 32 | words[i]; thread < found.thread)
        found = {thread, words[i + 2], bits{words[i + 4]} << 32 | words[i + 3]};
    return found;
  }

 private:
  static constexpr std::size_t word = sizeof(std::uint32_t);

  driver& device_;
  memory_pool::lease areas_[2], skipped_;
  /// Not on the stack, since a copy to them may still be under way when an error leaves.
  std::uint32_t flags_[chain::most_links + 1] = {}, entries_[2] = {};
  bool may_have_entries_ = false;
};
}  // namespace weft::detail
