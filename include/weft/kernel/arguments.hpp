// What a kernel can be called with.
#pragma once

#include <weft/kernel/array.hpp>
#include <weft/kernel/grid.hpp>
#include <weft/kernel/matrix.hpp>
#include <weft/query/param.hpp>
#include <weft/runtime/binding.hpp>

#include <array>

namespace weft::detail::simt {
/// `Given` is as a forwarding reference deduces it.
template <class Given, class Plain = std::remove_cvref_t<Given>>
struct argument_traits {
  static constexpr bool valid = false;
};

template <class Given, class Plain>
  requires storable<Plain>
struct argument_traits<Given, Plain> {
  using type = Plain;
  static constexpr bool valid = true, is_writable = false;
  static constexpr unsigned dimensions = 0;
  static given_argument of(const Plain& value) {
    return {&described<Plain>::type, 0, false, borrowed_array(&value, 1, sizeof(value))};
  }
};

template <class Given, class Plain>
  requires(array_like<Given> && !storable<Plain>)
struct argument_traits<Given, Plain> {
  using type = item_of<Given>;
  static constexpr bool valid = storable<type>, is_writable = writable_array<Given>;
  static constexpr unsigned dimensions = 1;
  static given_argument of(Given&& elements) {
    return {&described<type>::type, 1, is_writable, readable(std::forward<Given>(elements))};
  }
};

template <class Given, class T>
struct argument_traits<Given, matrix<T>> {
  using type = std::remove_const_t<T>;
  static constexpr bool valid = true, is_writable = !std::is_const_v<T>;
  static constexpr unsigned dimensions = 2;
  static given_argument of(const matrix<T>& elements) { return matrix_access::view_of(elements); }
};

template <class Given, class T>
struct argument_traits<Given, param<T>> {
  using type = T;
  static constexpr bool valid = true, is_writable = false;
  static constexpr unsigned dimensions = 0;
  static given_argument of(const param<T>& value) {
    return {&described<T>::type, 0, false, buffer_access::array_of(value)};
  }
};

template <class Given>
concept argument = argument_traits<Given>::valid;

enum class fit : std::uint8_t { good, count, type, constness };

template <parameter Parameter, class Given>
constexpr fit fit_of() {
  if constexpr (!argument<Given>) {
    return fit::type;
  } else {
    using traits = argument_traits<Given>;
    using type = typename traits::type;
    using wanted_type = typename parameter_traits<Parameter>::type;
    constexpr const ir::parameter& wanted = parameter_traits<Parameter>::description;
    // Enums, and records that look alike, differ only in C++.
    constexpr bool converts =
        wanted.is_array() ? std::same_as<type, wanted_type> || (std::integral<type> && std::integral<wanted_type>)
                          : wanted.kind == ir::role::shared || std::is_convertible_v<type, wanted_type>;
    if (!converts || !accepts(wanted, described<type>::type, traits::dimensions, true)) return fit::type;
    return accepts(wanted, described<type>::type, traits::dimensions, traits::is_writable) ? fit::good : fit::constness;
  }
}

template <fit How>
constexpr void require_fit() {
  static_assert(How != fit::count,
                "A kernel is called with a weft::grid, and then one argument for each parameter after the thread.");
  static_assert(
      How != fit::type,
      "An argument does not suit its parameter; give an array a buffer or a range of its very element type, one "
      "of two dimensions a weft::matrix, a weft::shared its length, and an arg of an integer no float.");
  static_assert(How != fit::constness,
                "An out or inout argument is a buffer, a std::span or a named contiguous container, and is not const; "
                "drop the const, or declare the parameter weft::in.");
}

/// Reports the first argument that does not suit.
template <parameter... Parameters, class... Given>
constexpr bool suit(std::tuple<Parameters...>* /*parameters*/, std::tuple<Given...>* /*given*/) {
  constexpr fit worst = [] {
    if constexpr (sizeof...(Parameters) != sizeof...(Given)) return fit::count;
    else {
      fit found = fit::good;
      static_cast<void>((((found = fit_of<Parameters, Given>()) == fit::good) && ...));
      return found;
    }
  }();
  static_cast<void>(&require_fit<worst>);
  return worst == fit::good;
}

template <argument... Given>
launch bind_arguments(const kernel_program& what, const grid& threads, Given&&... given) {
  const std::array<given_argument, sizeof...(Given)> all{argument_traits<Given>::of(std::forward<Given>(given))...};
  return binder(what, grid_access::size_of(threads), grid_access::group_of(threads), all).work;
}
}  // namespace weft::detail::simt
