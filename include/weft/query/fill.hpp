// The values that stand for a row that is missing.
#pragma once

#include <weft/query/query.hpp>

namespace weft::detail {
template <bool Fit>
constexpr void require_defaults() {
  static_assert(Fit,
                "A default is one number or record for each column that may be missing, or is left out for zeros.");
}

template <class Columns>
struct fill;

template <class... Columns>
struct fill<expr::type_list<Columns...>> {
  static constexpr std::size_t width = expr::type_list<Columns...>::width;
  static constexpr expr::census holds{.scalars = width};

  /// What hands the values to a collector. With none, they are zeros. Throws if an integer column cannot hold its own.
  template <class... Values>
  static auto arguments(const Values&... values) {
    std::array<bits, width> words{};
    if constexpr (sizeof...(Values) == sizeof...(Columns)) {
      bits* next = words.data();
      (put<Columns>(values, next), ...);
    } else {
      require_defaults<sizeof...(Values) == 0>();
    }
    return [=](expr::collector& out) { out.scalars = std::copy(words.begin(), words.end(), out.scalars); };
  }

  /// `rows` where they are `present`, and else the next arguments.
  static constexpr flow<width> unless(expr::lowering& state, ir::value present, flow<width> rows) {
    for (ir::value& each : rows.columns) each = ir::select(present, each, state.next_scalar(each.type));
    return rows;
  }

 private:
  template <class Column, class Value>
  static void put(const Value& value, bits*& next) {
    constexpr bool fits = std::same_as<Column, Value> || (std::is_arithmetic_v<Column> && std::is_arithmetic_v<Value>);
    require_defaults<fits>();
    if constexpr (fits && std::integral<Column>) {
      const auto wide = static_cast<long double>(value);  // which holds every 64-bit integer
      if (!(wide >= std::numeric_limits<Column>::min() && wide <= std::numeric_limits<Column>::max()) ||
          static_cast<long double>(static_cast<Column>(value)) != wide)
        fail("a default does not fit its column of ", described<Column>::type.name);
    }
    if constexpr (fits) {
      const auto whole = static_cast<Column>(value);
      for (const leaf_place& each : leaf_places<Column>) *next++ = read_scalar(&whole, each.offset, each.type);
    }
  }
};
}  // namespace weft::detail
