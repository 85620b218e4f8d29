// A record in a pipeline's lambda: a struct with the record's field names, and an expression for each scalar in it.
#pragma once

#include <weft/core/leaves.hpp>
#include <weft/expr/cast.hpp>
#include <weft/expr/if_else.hpp>

#include <tuple>

namespace weft::detail::expr {
/// The prefixes keep these names clear of any field's.
template <class Record, class... Fields>
struct weft_row : decltype(describe_record<Record, field_list<Fields...>>())::fields {
  using weft_record = Record;
};

template <class T>
concept row = requires { typename T::weft_record; };

template <class T, std::size_t First = 0, class Leaves>
constexpr auto assemble(const Leaves& leaves);

/// `chosen`, which faults unless `index` is below `Size`.
template <std::size_t Size>
constexpr ir::value within(ir::value chosen, ir::value index) {
  index = ir::stored(index);
  const ir::value inside = ir::convert(scalar::u64, index) < Size;
  return chosen.owner->emit(opcode::check, chosen.type, chosen, inside, index, ir::field_index + Size);
}

/// The item at an index, among operands of one type.
template <class Index, class... Items>
struct choice {
  using type = std::common_type_t<typename Items::type...>;
  static constexpr census holds = (Index::holds + ... + Items::holds);
  Index index;
  std::tuple<Items...> items;

  constexpr void collect(collector& out) const {
    index.collect(out);
    std::apply([&](const Items&... each) { (each.collect(out), ...); }, items);
  }
  static constexpr ir::value lower(lowering& state, const auto& scope) {
    const ir::value position = Index::lower(state, scope), values[] = {Items::lower(state, scope)...};
    ir::value chosen = values[0];
    for (std::size_t k = 1; k < sizeof...(Items); ++k)
      chosen = ir::select(ir::cast(scalar::u64, position) == k, values[k], chosen);
    return within<sizeof...(Items)>(chosen, position);
  }
};

/// A field that is an array.
template <array_field Array, class Leaves>
struct items {
  Leaves leaves;

  static constexpr std::size_t size() { return fixed_array<Array>::size; }

  template <operand Index>
  constexpr auto operator[](const Index& index) const {
    static_assert(!std::floating_point<type_of<Index>>, "An index is an integer; write weft::cast<int>(index).");
    return [&]<std::size_t... Js>(std::index_sequence<Js...>) {
      return expr::assemble<item>(std::tuple{leaf_at<Js>(index, std::make_index_sequence<size()>{})...});
    }(std::make_index_sequence<leaf_count<item>>{});
  }

 private:
  using item = typename fixed_array<Array>::item;

  template <std::size_t Leaf, class Index, std::size_t... Ks>
  constexpr auto leaf_at(const Index& index, std::index_sequence<Ks...> /*items*/) const {
    return bounded(choice<tree_of<Index>, tree_of<std::tuple_element_t<Ks * leaf_count<item> + Leaf, Leaves>>...>{
        operand_traits<Index>::tree(index), {std::get<Ks * leaf_count<item> + Leaf>(leaves).node...}});
  }
};

template <class T>
inline constexpr bool is_items = false;
template <class Array, class Leaves>
inline constexpr bool is_items<items<Array, Leaves>> = true;

/// The `T` whose scalars are the expressions in a tuple, from `First` on.
template <class T, std::size_t First, class Leaves>
constexpr auto assemble(const Leaves& leaves) {
  if constexpr (array_field<T>) {
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      using own = std::tuple<std::tuple_element_t<First + Is, Leaves>...>;
      return items<T, own>{own{std::get<First + Is>(leaves)...}};
    }(std::make_index_sequence<leaf_count<T>>{});
  } else if constexpr (record<T>) {
    const auto named = []<class... Fields>(const Fields&... fields) { return weft_row<T, Fields...>{{fields...}}; };
    return [&]<class... Members, std::size_t... Is>(std::tuple<Members...>, std::index_sequence<Is...>) {
      return named(
          expr::assemble<typename Members::type, First + leaves_before<Is, typename Members::type...>>(leaves)...);
    }(members_of<T>{}, std::make_index_sequence<std::tuple_size_v<members_of<T>>>{});
  } else {
    return std::get<First>(leaves);
  }
}

/// A tuple with an expression for each scalar in an operand, a row, a plain record, an array or a tuple of those.
template <class T>
constexpr auto flattened(const T& whole) {
  const auto all = [](const auto&... parts) { return std::tuple_cat(expr::flattened(parts)...); };
  if constexpr (operand<T>)
    return std::tuple<expression<tree_of<T>>>{expression<tree_of<T>>{operand_traits<T>::tree(whole)}};
  else if constexpr (row<T>) return std::apply(all, whole.weft_tie());
  else if constexpr (is_items<T>) return whole.leaves;
  else if constexpr (is_tuple<T>) return std::apply(all, whole);
  else if constexpr (record<T>)
    return with_members<T>([&]<class... Members>(Members...) { return all(whole.*Members::pointer...); });
  else
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return all(whole[Is]...);
    }(std::make_index_sequence<fixed_array<T>::size>{});
}

/// What a lambda can return as one column.
template <class T>
concept column_value = operand<T> || row<T> || record<T>;

template <column_value T>
constexpr auto column_sample() {
  if constexpr (operand<T>) return std::type_identity<type_of<T>>{};
  else if constexpr (row<T>) return std::type_identity<typename T::weft_record>{};
  else return std::type_identity<T>{};
}

template <column_value T>
using column_of = typename decltype(column_sample<T>())::type;

template <class T>
inline constexpr bool is_lazy = row<T> || is_items<T> || lazy_operands<T>;
template <class... Ts>
inline constexpr bool is_lazy<std::tuple<Ts...>> = (is_lazy<Ts> || ...);

/// Whether these belong to a pipeline's lambda.
template <class... Ts>
concept in_pipeline = !has_recorded<std::tuple<Ts...>> && is_lazy<std::tuple<Ts...>>;

/// Whether each type in one tuple converts, and keeps its value, to that in another.
template <class From, class To>
inline constexpr bool all_lossless = false;
template <class... From, class... To>
  requires(sizeof...(From) == sizeof...(To))
inline constexpr bool all_lossless<std::tuple<From...>, std::tuple<To...>> = (lossless<From, To> && ...);

template <bool Fit>
constexpr void require_fields() {
  static_assert(
      Fit,
      "weft::make takes one value for each listed field, in order, and converts none that could lose a value; "
      "write weft::cast<T>(value), or 1.0f for a float.");
}
}  // namespace weft::detail::expr

namespace weft {
/// In a pipeline, a record with these listed fields. An array field takes an array or a `std::tuple`.
template <record Record, class... Fields>
  requires detail::expr::in_pipeline<Fields...>
constexpr auto make(const Fields&... fields) {
  return []<class... Given, class... Wanted>(const std::tuple<Given...>& leaves, std::tuple<Wanted...>) {
    constexpr bool fit = sizeof...(Fields) == std::tuple_size_v<detail::members_of<Record>> &&
                         detail::expr::all_lossless<std::tuple<typename Given::value_type...>, std::tuple<Wanted...>>;
    detail::expr::require_fields<fit>();
    if constexpr (!fit) return detail::expr::assemble<Record>(detail::expr::flattened(Record{}));
    else
      return std::apply(
          [](const Given&... each) { return detail::expr::assemble<Record>(std::tuple{weft::cast<Wanted>(each)...}); },
          leaves);
  }(detail::expr::flattened(std::tie(fields...)), detail::leaf_types<Record>{});
}

/// `condition ? yes : no`, for records in a pipeline.
template <detail::expr::operand Condition, detail::expr::column_value Yes, detail::expr::column_value No>
  requires detail::expr::in_pipeline<Condition, Yes, No> && record<detail::expr::column_of<Yes>> &&
           std::same_as<detail::expr::column_of<Yes>, detail::expr::column_of<No>>
constexpr auto if_else(const Condition& condition, const Yes& yes, const No& no) {
  using type = detail::expr::column_of<Yes>;
  return [&]<std::size_t... Is>(const auto& first, const auto& second, std::index_sequence<Is...>) {
    return detail::expr::assemble<type>(
        std::tuple{weft::if_else(condition, std::get<Is>(first), std::get<Is>(second))...});
  }(detail::expr::flattened(yes), detail::expr::flattened(no), std::make_index_sequence<detail::leaf_count<type>>{});
}
}  // namespace weft
