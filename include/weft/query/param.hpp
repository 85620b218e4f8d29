#pragma once

#include <weft/query/arrays.hpp>

namespace weft {
/// A value that can change after work is bound to it: a plan reads it at each run, a queue when it is given the plan,
/// and a graph when it is told to run. Give it to a kernel for an `arg<T>` or to a host job, or capture it in a lambda.
/// It is a handle: its copies are the same value.
template <detail::storable T>
class param {
 public:
  using value_type = T;

  explicit param(const T& initial = {}) {
    array_.backing->serves_as = detail::storage::role::parameter;
    array_.indexed = true;
    *this = initial;
  }

  param(const param&) = default;
  ~param() = default;

  /// It would be unclear whether this shares the other or takes its value; write `a = b.get()`.
  param& operator=(const param&) = delete;

  param& operator=(const T& value) {
    std::memcpy(detail::writable(array_, 1), &value, sizeof(T));
    return *this;
  }

  [[nodiscard]] T get() const { return *static_cast<const T*>(array_.data); }

 private:
  friend detail::buffer_access;

  detail::array_ref array_ = detail::allocate_array(1, sizeof(T));
};
}  // namespace weft

namespace weft::detail {
template <class T>
inline constexpr bool is_param = false;
template <class T>
inline constexpr bool is_param<param<T>> = true;

namespace expr {
/// The one element of an array, on every row.
template <element T>
struct only_element {
  using type = T;
  static constexpr census holds{.nodes = 1, .arrays = 1};
  array_ref array;

  void collect(collector& out) const { *out.arrays++ = array; }
  static constexpr ir::value lower(lowering& state, const auto& /*scope*/) {
    const ir::value first = state.into.constant(0);
    return ir::cast(scalar_of<T>,
                    state.into.emit(opcode::gather, stored_type(scalar_of<T>), first, {}, {}, state.arrays++));
  }
};

template <element T>
struct operand_traits<param<T>> {
  static only_element<T> tree(const param<T>& operand) { return {buffer_access::array_of(operand)}; }
};
}  // namespace expr
}  // namespace weft::detail
