// Copies between arrays, beside whatever their devices are computing.
#pragma once

#include <weft/runtime/storage.hpp>

#include <cstring>

namespace weft::detail {
/// Only the bytes of `from` move. They end on `target` if `to` is a buffer's, and otherwise on the host.
class array_copy {
 public:
  /// The two have as many bytes, more than none, do not overlap, and no other work is using them.
  array_copy(const array_ref& from, const array_ref& to, driver* target)
      : from_(from), to_(to), target_(to.backing != nullptr ? target : nullptr) {
    storage* const stored = from.backing;
    if (stored != nullptr && !stored->is_current_on(nullptr)) source_ = stored->home();
    if (stored != nullptr && target_ != nullptr && stored->has_room_on(*target_) && stored->is_current_on(target_))
      source_ = target_;
    if (stored != nullptr && (source_ == nullptr || (target_ != nullptr && source_ != target_)))
      stored->to_host(), source_ = nullptr;
    if (source_ != nullptr) read_ = &resident(from, *source_, contents::current);
    if (target_ != nullptr)
      written_ = &resident(to, *target_, is_replaced_by(to, to.size) ? contents::any : contents::current);
    else writable(to, to.size);
  }

  /// The one that takes part, if any.
  [[nodiscard]] driver* device() const { return target_ != nullptr ? target_ : source_; }

  void operator()() const {
    void* const host = const_cast<void*>(to_.data);
    const std::size_t bytes = from_.bytes();
    if (device() == nullptr) {
      std::memcpy(host, from_.data, bytes);
    } else if (target_ == nullptr) {
      download(*source_, host, *read_, offset_of(from_), bytes, lane::aside);
    } else {
      if (source_ == nullptr) upload(*target_, *written_, offset_of(to_), from_.data, bytes, lane::aside);
      else target_->start_copy({written_, offset_of(to_)}, {read_, offset_of(from_)}, bytes, lane::aside);
      target_->wait(lane::aside);
      to_.backing->changed_on(target_);
    }
  }

 private:
  /// The main lane may still be using the memory for its last owner.
  static const allocation& resident(const array_ref& array, driver& device, contents wanted) {
    const bool is_settled =
        array.backing->home() == &device || (wanted == contents::any && array.backing->has_room_on(device));
    const allocation& memory = array.backing->on(device, wanted);
    if (!is_settled) device.wait(lane::main);
    return memory;
  }

  const array_ref &from_, &to_;
  driver* source_ = nullptr;
  driver* target_;
  const allocation *read_ = nullptr, *written_ = nullptr;
};
}  // namespace weft::detail
