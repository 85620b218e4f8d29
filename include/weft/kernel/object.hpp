// A scalar, a record or a fixed-size array in a kernel, of any of the kinds in kernel/leaves.hpp.
#pragma once

#include <weft/core/record.hpp>
#include <weft/expr/cast.hpp>
#include <weft/expr/operators.hpp>
#include <weft/kernel/leaves.hpp>

#include <array>
#include <tuple>
#include <utility>

namespace weft::detail::simt {
template <class Kind, class T>
struct weft_object;

/// Anything that a kernel has recorded.
template <class T>
concept object = requires { typename std::remove_cvref_t<T>::weft_type; };

template <class T>
struct plain_type {
  using type = T;
};
template <class T>
  requires expr::operand<T>
struct plain_type<T> {
  using type = expr::type_of<T>;
};
template <class T>
  requires(object<T> && !expr::operand<T>)
struct plain_type<T> {
  using type = typename T::weft_type;
};

/// The C++ type that an object, or a constant, stands for.
template <class T>
using plain_of = typename plain_type<std::remove_cvref_t<T>>::type;

using expr::is_tuple;

/// Whether a `T` can be had from `Source`: a number from any number, a record from its own type, and an array from
/// an array or a tuple of as many.
template <class Source, class T, bool Lossless = false>
inline constexpr bool gives = [] {
  using given = plain_of<Source>;
  if constexpr (element<T> && element<given>) {
    return !Lossless || expr::lossless<given, T>;
  } else if constexpr (array_field<T> && array_field<given>) {
    return fixed_array<T>::size == fixed_array<given>::size &&
           gives<typename fixed_array<given>::item, typename fixed_array<T>::item, Lossless>;
  } else if constexpr (array_field<T> && is_tuple<given>) {
    return []<class... Items>(std::tuple<Items...>*) {
      return sizeof...(Items) == fixed_array<T>::size && (gives<Items, typename fixed_array<T>::item, Lossless> && ...);
    }(static_cast<given*>(nullptr));
  } else {
    return std::same_as<given, T>;
  }
}();

/// Writes the value of each scalar of `source`, as a `T` has it, and gives the place after the last.
template <class T, class Source>
constexpr ir::value* flatten(recording& state, const Source& source, ir::value* out) {
  if constexpr (element<T>) {
    *out++ = ir::cast(scalar_of<T>, state.lower(source));
  } else if constexpr (array_field<T>) {
    using item = typename fixed_array<T>::item;
    if constexpr (is_tuple<Source>)
      std::apply([&](const auto&... each) { ((out = flatten<item>(state, each, out)), ...); }, source);
    else
      for (std::size_t i = 0; i < fixed_array<T>::size; ++i) out = flatten<item>(state, source[i], out);
  } else if constexpr (object<Source>) {
    std::apply([&](const auto&... each) { ((out = flatten<plain_of<decltype(each)>>(state, each, out)), ...); },
               source.weft_tie());
  } else {
    with_members<T>([&]<class... Members>(Members...) {
      ((out = flatten<typename Members::type>(state, source.*Members::pointer, out)), ...);
    });
  }
  return out;
}

template <class T>
using leaves_of = std::array<ir::value, leaf_count<T>>;

template <class T>
constexpr leaves_of<T> flattened(recording& state, const auto& source) {
  leaves_of<T> all;
  flatten<T>(state, source, all.data());
  return all;
}

/// A value or a variable with these scalars.
template <class Kind, class T>
constexpr weft_object<Kind, T> assembled(recording& state, const leaves_of<T>& all) {
  Kind source{state, all.data()};
  return {source, 0};
}

/// Calls `visit` with each scalar of an object.
template <object Object>
constexpr void each_leaf(const Object& whole, auto&& visit) {
  if constexpr (element<plain_of<Object>>) visit(whole);
  else if constexpr (array_field<plain_of<Object>>)
    for (const auto& each : whole.weft_items) each_leaf(each, visit);
  else std::apply([&](const auto&... each) { (each_leaf(each, visit), ...); }, whole.weft_tie());
}

/// The kernel that something belongs to; null for a constant.
template <class Source>
constexpr expr::lowering* owner_of([[maybe_unused]] const Source& source) {
  expr::lowering* owner = nullptr;
  if constexpr (object<Source>) each_leaf(source, [&](const auto& leaf) { owner = leaf.node.owner; });
  else if constexpr (is_tuple<Source>)
    std::apply([&](const auto&... each) { ((owner = owner != nullptr ? owner : owner_of(each)), ...); }, source);
  return owner;
}

template <class Kind>
struct fields_of {
  template <class T>
  using of = weft_object<Kind, T>;
};

template <class Kind, class T>
struct weft_body : Kind::template leaf<T> {
  constexpr weft_body(Kind& source, std::uint32_t offset) : Kind::template leaf<T>(source, offset) {}
};

template <class Kind, record T>
struct weft_body<Kind, T> : decltype(describe_record<T, fields_of<Kind>>())::fields {
  constexpr weft_body(Kind& source, std::uint32_t offset) : weft_body(source, offset, members_of<T>{}) {}

 private:
  using weft_base = typename decltype(describe_record<T, fields_of<Kind>>())::fields;

  template <class... Members>
  constexpr weft_body(Kind& source, std::uint32_t offset, std::tuple<Members...> /*members*/)
      : weft_base{{source, offset + Members::offset}...} {}
};

template <class Kind, array_field T>
struct weft_body<Kind, T> {
 private:
  using item = typename fixed_array<T>::item;
  static constexpr std::size_t length = fixed_array<T>::size;

 public:
  weft_object<Kind, item> weft_items[length];

  constexpr weft_body(Kind& source, std::uint32_t offset)
      : weft_body(source, offset, std::make_index_sequence<length>{}) {}

  static constexpr int size() { return length; }

  /// With an index that the kernel computes, only an element in place can be assigned to.
  template <class Index>
  constexpr decltype(auto) operator[](Index&& index) const& {
    if constexpr (std::integral<std::remove_cvref_t<Index>>) return weft_items[known(index)];
    else return chosen(std::forward<Index>(index));
  }
  template <std::integral Index>
  constexpr auto& operator[](Index index) & {
    return weft_items[known(index)];
  }
  template <class Index>
  constexpr auto operator[](Index&& index) && {
    if constexpr (std::integral<std::remove_cvref_t<Index>>) return weft_items[known(index)];
    else if constexpr (std::derived_from<Kind, site>) return reached(std::forward<Index>(index));
    else return chosen(std::forward<Index>(index));
  }

 private:
  template <std::size_t... Is>
  constexpr weft_body(Kind& source, std::uint32_t offset, std::index_sequence<Is...> /*indices*/)
      : weft_items{{source, static_cast<std::uint32_t>(offset + Is * sizeof(item))}...}, offset_(offset) {
    if constexpr (std::derived_from<Kind, site>) site_ = source;
  }

  [[nodiscard]] constexpr recording& state() const { return recording::of(owner_of(weft_items[0])); }

  [[nodiscard]] constexpr std::size_t known(std::integral auto index) const {
    if (to_bits(index) < length) return to_bits(index);
    return state().note(mistake::field_index), 0;
  }

  template <class Index>
  [[nodiscard]] constexpr checked_index check(Index&& index) const {
    return check_index(state(), std::forward<Index>(index), state().into.constant(size()), {ir::cause::field, length});
  }

  template <class Index>
  [[nodiscard]] constexpr weft_object<values, item> chosen(Index&& index) const {
    const ir::value position = check(std::forward<Index>(index)).index;
    leaves_of<item> result = flattened<item>(state(), weft_items[length - 1]);
    for (std::size_t i = length; i-- > 0;) {
      const leaves_of<item> candidate = flattened<item>(state(), weft_items[i]);
      for (std::size_t k = 0; k < result.size(); ++k) result[k] = ir::select(position == i, candidate[k], result[k]);
    }
    return assembled<values, item>(state(), result);
  }

  template <class Index>
  [[nodiscard]] constexpr weft_object<Kind, item> reached(Index&& index) const {
    const auto [position, inside] = check(std::forward<Index>(index));
    const ir::value bytes = ir::convert(scalar::i32, position) * sizeof(item);
    Kind inner{site_};
    inner.further = site_.further.owner != nullptr ? site_.further + bytes : bytes;
    inner.inside = site_.inside & inside;
    return {inner, offset_};
  }

  site site_;
  std::uint32_t offset_;
};

template <bool IsWritable>
constexpr void require_writable() {
  static_assert(IsWritable,
                "An in array and a table cannot be stored to; declare the parameter weft::out or weft::inout, or copy "
                "the table to t.array.");
}

template <bool IsMutable>
constexpr void require_mutable() {
  static_assert(IsMutable,
                "This variable is const, or a copy that a lambda made; drop the const, and capture it with [&].");
}

template <bool Fits>
constexpr void require_same_shape() {
  static_assert(Fits,
                "A number is assigned from a number, and a record from one of its own type; write "
                "weft::make<record>(fields...), or assign to one field.");
}

template <class Kind, class T>
struct weft_object : weft_body<Kind, T> {
  using weft_type = T;

  constexpr weft_object(Kind& source, std::uint32_t offset) : weft_body<Kind, T>(source, offset) {}
  constexpr weft_object(const weft_object&) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  /// Keeps the compiler from declaring its own, which would be preferred to the templates.
  void operator=(const volatile weft_object&) volatile& = delete;

  template <class Source>
  constexpr void operator=(const Source& source) & {
    weft_assign<std::same_as<Kind, variables>>(source);
  }
  template <class Source>
  constexpr void operator=(const Source& source) && {
    weft_assign<!std::same_as<Kind, values>>(source);
  }
  template <class Source>
  constexpr void operator=(const Source& source) const& {
    if constexpr (std::same_as<Kind, variables>) expr::refuse(owner_of(*this), require_mutable<never<Source>>);
    else weft_assign<false>(source);
  }
  // NOLINTEND(misc-unconventional-assign-operator)

 private:
  template <bool IsTarget, class Source>
  constexpr void weft_assign([[maybe_unused]] const Source& source) const {
    recording& state = recording::of(owner_of(*this));
    if constexpr (!IsTarget) {
      expr::refuse(&state, expr::require_variable<never<Source>>);
    } else if constexpr (std::same_as<Kind, elements<false>>) {
      expr::refuse(&state, require_writable<never<Source>>);
    } else if constexpr (!gives<Source, T>) {
      expr::refuse(&state, require_same_shape<never<Source>>);
    } else if constexpr (element<T>) {
      this->weft_store(ir::cast(scalar_of<T>, state.lower(source)));
    } else {
      const leaves_of<T> all = flattened<T>(state, source);
      const ir::value* next = all.data();
      each_leaf(*this, [&](const auto& leaf) { leaf.weft_store(*next++); });
    }
  }
};
}  // namespace weft::detail::simt
