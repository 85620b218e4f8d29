// A job's arrays in one device's memory, for the length of one run.
#pragma once

#include <weft/runtime/device_parts.hpp>
#include <weft/runtime/job.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail {
/// Buffers stay where they are. A host range gets a temporary copy.
class residence {
 public:
  residence(driver& device, const job& work) : device_(device), work_(work), inputs_(work.arrays.size()) {}

  /// Copied at first need and once, so that a column that no stage uses never moves, nor one that several use twice.
  const allocation& input(std::size_t index) {
    if (inputs_[index] != nullptr) return *inputs_[index];
    const array_ref& array = work_.arrays[index];
    for (std::size_t other = 0; other < inputs_.size(); ++other) {
      const array_ref& twin = work_.arrays[other];
      const bool same = twin.data == array.data && twin.bytes() == array.bytes() && twin.backing == array.backing;
      if (same && inputs_[other] != nullptr) return *(inputs_[index] = inputs_[other]);
    }
    static constexpr bits nothing = 0;
    if (array.size == 0) inputs_[index] = &copy_of(&nothing, sizeof(nothing));
    else if (array.backing != nullptr) inputs_[index] = &parts_.of(array, contents::current);
    else inputs_[index] = &copy_of(array.data, array.bytes());
    return *inputs_[index];
  }

  const allocation& scalars() {
    if (scalars_ == nullptr) scalars_ = &copy_of(work_.scalars.data(), work_.scalars.size_bytes());
    return *scalars_;
  }

  /// Finds room for `rows` rows, more than none, of each of the table's outputs. A temporary copy has `room`.
  void prepare_outputs(std::uint64_t rows, std::uint64_t room) {
    rows_ = rows;
    for (const ir::instruction& each : work_.what.code) {
      if (each.op != opcode::store) continue;
      sizes_.push_back(size_of(each.type));
      if (backing_of(each.immediate) != nullptr) {
        const array_ref& array = work_.output->arrays[each.immediate];
        outputs_.push_back(&parts_.of(array, rows == array.size ? contents::any : contents::current));
      } else {
        outputs_.push_back(temporaries_.emplace_back(device_.memory.take(room * sizes_.back())).get());
      }
    }
  }

  [[nodiscard]] const allocation& output(std::size_t index) const { return *outputs_[index]; }

  /// Records that the device has changed the output buffers.
  void mark_buffers() const {
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      if (backing_of(i) != nullptr) parts_.mark_changed(work_.output->arrays[i]);
  }

  /// Brings back the outputs that are not buffers.
  void deliver() const {
    const destination& target = *work_.output;
    if (target.sink.take != nullptr) drain_into(target.sink);
    for (std::size_t i = 0; i < target.arrays.size(); ++i)
      if (backing_of(i) == nullptr)
        download(device_, const_cast<void*>(target.arrays[i].data), *outputs_[i], 0, rows_ * sizes_[i]);
  }

 private:
  [[nodiscard]] storage* backing_of(std::size_t output) const {
    return work_.output->arrays.empty() ? nullptr : work_.output->arrays[output].backing;
  }

  allocation& copy_of(const void* data, std::size_t bytes) {
    allocation& memory = *temporaries_.emplace_back(device_.memory.take(bytes));
    upload(device_, memory, 0, data, bytes);
    return memory;
  }

  void drain_into(const ir::drain& sink) const {
    const std::size_t batch = std::min<std::uint64_t>(rows_, 1 << 18);  // long enough to hide a transfer's latency
    std::vector<bits> room(batch * outputs_.size());
    std::vector<void*> columns;
    for (std::size_t i = 0; i < outputs_.size(); ++i) columns.push_back(&room[i * batch]);
    for (std::uint64_t done = 0; done < rows_; done += batch) {
      const std::size_t count = std::min<std::uint64_t>(batch, rows_ - done);
      for (std::size_t i = 0; i < outputs_.size(); ++i)
        download(device_, columns[i], *outputs_[i], done * sizes_[i], count * sizes_[i]);
      sink.take(sink.state, columns.data(), count);
    }
  }

  driver& device_;
  const job& work_;
  std::vector<const allocation*> inputs_;
  const allocation* scalars_ = nullptr;
  std::vector<const allocation*> outputs_;
  std::vector<std::size_t> sizes_;
  device_parts parts_{device_};
  std::vector<memory_pool::lease> temporaries_;
  std::uint64_t rows_ = 0;
};
}  // namespace weft::detail
