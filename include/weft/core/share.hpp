#pragma once

#include <weft/core/platform.hpp>

#include <atomic>
#include <cstddef>
#include <utility>

namespace weft::detail {
/// A share in the ownership of an object, or in nothing. Every stage of a pipeline copies these, and most are empty.
/// Unlike a `std::shared_ptr` it leaves only a test for that at each copy, which shortens both a small call and the
/// code around each pipeline.
class share {
 public:
  share() = default;
  WEFT_INLINE share(const share& other) : held_(other.held_) {
    if (held_ != nullptr) held_->shares.fetch_add(1, std::memory_order_relaxed);
  }
  WEFT_INLINE share(share&& other) noexcept : held_(std::exchange(other.held_, nullptr)) {}
  WEFT_INLINE share& operator=(share other) noexcept {
    std::swap(held_, other.held_);
    return *this;
  }
  WEFT_INLINE ~share() {
    if (held_ != nullptr) release(held_);
  }

  [[nodiscard]] bool empty() const { return held_ == nullptr; }

  /// Asks for the count, which is about to change.
  void prefetch() const { prefetch_to_write(held_, held_ != nullptr ? sizeof(counted) : 0); }

  /// Makes a `T`, which this then owns in place of anything else.
  template <class T, class... Arguments>
  T& emplace(Arguments&&... arguments) {
    auto* const made = new holder<T>(std::forward<Arguments>(arguments)...);
    *this = {};
    held_ = made;
    return made->object;
  }

 private:
  struct counted {
    std::atomic<std::size_t> shares = 1;
    virtual ~counted() = default;
  };

  template <class T>
  struct holder final : counted {
    template <class... Arguments>
    explicit holder(Arguments&&... arguments) : object(std::forward<Arguments>(arguments)...) {}
    T object;
  };

  WEFT_OUTLINE static void release(counted* held) noexcept {
    if (held->shares.fetch_sub(1, std::memory_order_acq_rel) == 1) delete held;
  }

  counted* held_ = nullptr;
};
}  // namespace weft::detail
