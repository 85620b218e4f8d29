// Divides rows among the members of a set, by their speed.
#pragma once

#include <weft/runtime/elementwise.hpp>
#include <weft/runtime/weighing.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace weft::detail {
/// It does not depend on where the data is now, which each run changes, so that float sums repeat.
class split {
 public:
  struct part {
    accelerator* device;  ///< null for the CPU
    std::uint64_t first, count;
  };

  std::vector<part> parts;  ///< in the order of the members: several, or else none
  std::string why_whole;    ///< if there are none

  /// A device keeps its copy of a buffer that the parts only read.
  split(const job& work, const std::vector<accelerator*>& members) {
    divide(model::described(work), touches_of(work), work.rows, true, members);
  }

  split(const launch& work, const std::vector<accelerator*>& members) {
    const std::optional<elementwise> rows = as_elementwise(work);
    if (rows) divide(model::described(work), touches_of(work), rows->rows, false, members);
    else why_whole = "it is not element-wise";
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const part& each : parts)
      all += concat(all.empty() ? "" : ", ", each.count, " rows on ", name_of(each.device));
    return all + left_out_;
  }

 private:
  /// Parts start at multiples of this, where vectors, cache lines and a driver's parts of a buffer do too.
  static constexpr std::uint64_t granule = 1024;

  void divide(const model::work& what, const touches& blocks, std::uint64_t rows, bool keeps_buffers,
              const std::vector<accelerator*>& members) {
    model::data moved;
    for (const touch& each : blocks.all)
      moved.ranges +=
          static_cast<double>(each.bytes) *
          (each.is_written + (each.is_fetched && (each.backing == nullptr || each.is_written || !keeps_buffers)));
    std::vector<double> speeds;
    double total = 0;
    const weighing scales(what, blocks, members, true);
    for (const weighing::option& each : scales.options) {
      const double seconds = each.device == nullptr
                                 ? model::on_cpu(what, this_host()).scaled
                                 : model::on_device(what, this_host(), each.device->facts(), moved).scaled;
      total += speeds.emplace_back(each.lack.empty() && seconds > 0 ? 1 / seconds : 0);
      if (!each.lack.empty()) left_out_ += concat("; ", name_of(each.device), " ", each.lack);
    }

    const std::uint64_t granules = rows / granule;
    double reached = 0;
    for (std::uint64_t i = 0, first = 0; i < members.size() && total > 0; ++i) {
      reached += speeds[i];
      const auto share = static_cast<std::uint64_t>(std::llround(static_cast<double>(granules) * (reached / total)));
      const std::uint64_t end = share >= granules ? rows : share * granule;
      if (end == first || speeds[i] == 0) continue;
      parts.push_back({members[i], first, end - first});
      first = end;
    }
    if (parts.size() > 1) return;
    parts.clear();
    why_whole = left_out_.empty() ? "it has too few rows" : "too few members can share it";
  }

  std::string left_out_;
};
}  // namespace weft::detail
