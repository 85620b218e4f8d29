// Vectors of 2 to 4 components, and matrices, which are vectors of rows. To a kernel they are records.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/record.hpp>
#include <weft/kernel/object.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft {
template <class T, std::size_t Size>
struct vec;
}  // namespace weft

namespace weft::detail::vectors {
/// A number has rank 0, a vector 1 and a matrix 2.
template <class T>
struct shape {
  using number = T;
  static constexpr std::size_t rank = 0, size = 0;
};
template <class T, std::size_t Size>
struct shape<vec<T, Size>> {
  using number = typename shape<T>::number;
  static constexpr std::size_t rank = shape<T>::rank + 1;
  static constexpr std::size_t size = Size;
  static constexpr std::size_t row_size = shape<T>::size;
};

template <bool Valid>
constexpr void require_components() {
  static_assert(Valid,
                "A weft::vec has 2, 3 or 4 numbers, and a weft::mat as many rows and columns; use an array field of a "
                "record for more.");
}

template <class T>
inline constexpr bool is_checked =
    (require_components < element<typename shape<T>::number> && shape<T>::rank<2>(), true);

/// Of a vector on the host or in a kernel.
template <std::size_t Size>
constexpr auto& component(auto& whole, std::size_t index) {
  if constexpr (Size > 3)
    if (index == 3) return whole.w;
  if constexpr (Size > 2)
    if (index == 2) return whole.z;
  return index == 0 ? whole.x : whole.y;
}

template <std::size_t Size>
constexpr auto& checked_component(auto& whole, std::integral auto index) {
  if (to_bits(index) >= Size) fail("index ", index, " is out of bounds for a vector of size ", Size);
  return component<Size>(whole, to_bits(index));
}
}  // namespace weft::detail::vectors

namespace weft {
/// A plain struct of `x` and `y`, then `z` and `w`, with no padding. `[]` throws for an index out of bounds.
template <class T, std::size_t Size>
struct vec {
  static_assert((detail::vectors::require_components<detail::never<T>>(), true));
};

#define WEFT_VEC(size, ...)                                                                                      \
  template <class T>                                                                                             \
  struct vec<T, size> {                                                                                          \
    static_assert(detail::vectors::is_checked<T>);                                                               \
    T __VA_ARGS__;                                                                                               \
                                                                                                                 \
    constexpr T& operator[](std::integral auto i) { return detail::vectors::checked_component<size>(*this, i); } \
    constexpr const T& operator[](std::integral auto i) const {                                                  \
      return detail::vectors::checked_component<size>(*this, i);                                                 \
    }                                                                                                            \
  };                                                                                                             \
  template <class WeftKind, class T>                                                                             \
  constexpr auto weft_describe_record(::weft_record_request<WeftKind>, std::type_identity<vec<T, size>>) {       \
    using self = vec<T, size>;                                                                                   \
    WEFT_DETAIL_DESCRIBE(self, (element<T> ? "vec" #size : "mat" #size), __VA_ARGS__);                           \
  }

WEFT_VEC(2, x, y)
WEFT_VEC(3, x, y, z)
WEFT_VEC(4, x, y, z, w)

#undef WEFT_VEC

/// A matrix is a vector of its rows: `m[row][column]`.
template <class T, std::size_t Rows, std::size_t Columns = Rows>
using mat = vec<vec<T, Columns>, Rows>;

/// The usual vectors and square matrices, by the names that shading languages give them.
using float2 = vec<float, 2>;
using float3 = vec<float, 3>;
using float4 = vec<float, 4>;
using double2 = vec<double, 2>;
using double3 = vec<double, 3>;
using double4 = vec<double, 4>;
using int2 = vec<int, 2>;
using int3 = vec<int, 3>;
using int4 = vec<int, 4>;
using uint2 = vec<unsigned, 2>;
using uint3 = vec<unsigned, 3>;
using uint4 = vec<unsigned, 4>;
using float2x2 = mat<float, 2>;
using float3x3 = mat<float, 3>;
using float4x4 = mat<float, 4>;
using double2x2 = mat<double, 2>;
using double3x3 = mat<double, 3>;
using double4x4 = mat<double, 4>;
}  // namespace weft

namespace weft::detail::simt {
/// A record that can be indexed too.
template <class Kind, class T, std::size_t Size>
struct weft_body<Kind, vec<T, Size>> : decltype(describe_record<vec<T, Size>, fields_of<Kind>>())::fields {
  constexpr weft_body(Kind& source, std::uint32_t offset)
      : weft_body(source, offset, std::make_index_sequence<Size>{}) {}

  template <std::integral Index>
  constexpr auto& operator[](Index index) & {
    return vectors::component<Size>(*this, known(index));
  }
  template <std::integral Index>
  constexpr auto operator[](Index index) && {
    return vectors::component<Size>(*this, known(index));
  }
  template <std::integral Index>
  constexpr const auto& operator[](Index index) const& {
    return vectors::component<Size>(*this, known(index));
  }
  /// With an index that the kernel computes, a component can only be read.
  template <class Index>
    requires(!std::integral<std::remove_cvref_t<Index>>)
  constexpr auto operator[](Index&& index) const& {
    return assembled<values, T[Size]>(state(), flattened<T[Size]>(state(), *this))[std::forward<Index>(index)];
  }

 private:
  using weft_base = typename decltype(describe_record<vec<T, Size>, fields_of<Kind>>())::fields;

  template <std::size_t... Is>
  constexpr weft_body(Kind& source, std::uint32_t offset, std::index_sequence<Is...> /*indices*/)
      : weft_base{{source, static_cast<std::uint32_t>(offset + Is * sizeof(T))}...} {}

  [[nodiscard]] constexpr recording& state() const { return recording::of(owner_of(this->x)); }

  [[nodiscard]] constexpr std::size_t known(std::integral auto index) const {
    if (to_bits(index) < Size) return to_bits(index);
    return state().note(mistake::field_index), 0;
  }
};
}  // namespace weft::detail::simt
