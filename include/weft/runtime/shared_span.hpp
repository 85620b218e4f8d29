#pragma once

#include <weft/core/array.hpp>
#include <weft/core/error.hpp>
#include <weft/core/scalar.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace weft {
namespace detail {
struct shared_span_access;
}

/// Elements on the host that another library made. They stay alive while any copy of this does, or any pipeline, view
/// or plan that reads or writes them. It is a contiguous range, and read-only if `T` is const.
template <class T>
class shared_span {
 public:
  using value_type = std::remove_const_t<T>;

  shared_span() = default;
  shared_span(const shared_span&) = default;
  shared_span(shared_span&& other) noexcept { *this = std::move(other); }
  ~shared_span() = default;

  shared_span& operator=(const shared_span&) = default;
  shared_span& operator=(shared_span&& other) noexcept {
    data_ = std::exchange(other.data_, nullptr);
    size_ = std::exchange(other.size_, 0);
    owner_ = std::move(other.owner_);
    return *this;
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() const { return data_; }
  [[nodiscard]] T* end() const { return data_ + size_; }
  T& operator[](std::size_t index) const { return data_[index]; }

 private:
  friend detail::shared_span_access;

  T* data_ = nullptr;
  std::size_t size_ = 0;
  detail::share owner_;
};
}  // namespace weft

namespace weft::detail {
template <class T>
inline constexpr bool is_shared_span = false;
template <class T>
inline constexpr bool is_shared_span<shared_span<T>> = true;

struct shared_span_access {
  template <class T>
  static array_ref array_of(const shared_span<T>& elements) {
    return {elements.data_, elements.size_, sizeof(T), false, nullptr, elements.owner_};
  }

  template <class T>
  static shared_span<T> adopt(array_ref array) {
    shared_span<T> elements;
    elements.data_ = static_cast<T*>(const_cast<void*>(array.data));
    elements.size_ = array.size;
    elements.owner_ = std::move(array.owner);
    return elements;
  }
};

/// Another library's elements, which start `skipped` bytes after `base`. The messages call them `what`.
inline array_ref foreign_array(std::string_view what, const void* base, std::uint64_t skipped, std::size_t size,
                               scalar type, share owner) {
  const unsigned element_size = size_of(type);
  if (size != 0 && base == nullptr) fail(what, " has ", size, " elements, but a null pointer to them");
  const void* const data = size == 0 ? nullptr : static_cast<const char*>(base) + skipped;
  if (reinterpret_cast<std::uintptr_t>(data) % element_size != 0)
    fail(what, " is not aligned to the ", element_size, " bytes of its elements");
  return {data, size, element_size, false, nullptr, std::move(owner)};
}

/// As NumPy and Arrow spell it.
inline std::string portable_name(scalar type) {
  if (type == scalar::boolean) return "bool";
  return concat(is_float(type) ? "float" : is_signed(type) ? "int" : "uint", width_of(type));
}
}  // namespace weft::detail
