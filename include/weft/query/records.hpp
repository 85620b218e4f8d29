// An array of structs as a source.
#pragma once

#include <weft/query/query.hpp>

#include <algorithm>

namespace weft::detail {
/// It holds the number of its last row, and the array once for each type that a field has, as an array of that type.
template <record Record>
struct records_recipe {
  using columns = expr::type_list<Record>;
  static constexpr bool filtered = false, staged = false, moves_rows = false;

  /// A bit for each stored type.
  static constexpr unsigned types = [] {
    unsigned all = 0;
    for (const leaf_place& each : leaf_places<Record>) all |= 1U << to_bits(stored_type(each.type));
    return all;
  }();
  static constexpr expr::census holds{.scalars = 1, .arrays = std::popcount(types)};

  static constexpr flow<columns::width> lower(expr::lowering& state) {
    const ir::value last = state.next_scalar(scalar::i64);
    const ir::value row = state.row.owner != nullptr ? state.row : ir::lesser(state.current_row(), last);
    flow<columns::width> rows{state.into.constant(true), {}};
    for (std::size_t i = 0; const leaf_place& each : leaf_places<Record>) {
      const scalar type = stored_type(each.type);
      const bits array = state.arrays + to_bits(std::popcount(types & ((1U << to_bits(type)) - 1)));
      const ir::value index = row * (sizeof(Record) / size_of(type)) + each.offset / size_of(type);
      rows.columns[i++] = ir::cast(each.type, state.into.emit(opcode::gather, type, index, {}, {}, array));
    }
    state.arrays += holds.arrays;
    return rows;
  }

  static query<records_recipe> over(const array_ref& array) {
    alignas(Record) static constexpr char none[sizeof(Record)] = {};  // for a row 0 that is read and not used
    query<records_recipe> source{{array.size, {}}};
    source.bound.scalars[0] = std::max<std::size_t>(array.size, 1) - 1;
    source.bound.arrays.fill(array.size != 0 ? array : borrowed_array(none, 1, sizeof(Record)));
    return source;
  }
};
}  // namespace weft::detail
