// Runs a selector's table with no CPU loop, which is what takes long to compile: on the interpreter, or on a driver.
#pragma once

#include <weft/check/routines.hpp>
#include <weft/ir/passes/finish.hpp>

#include "selection.hpp"
#include "trial.hpp"

namespace tests {
/// The table that stores what `selector` gives for columns of `Ts`.
template <class... Ts, class Selector>
ir::table table_of(Selector /*selector*/) {
  namespace expr = weft::detail::expr;
  expr::lowering state;
  const ir::value columns[] = {state.into.leaf(opcode::column, scalar_of<Ts>, state.arrays++)...};
  bits position = 0;
  for (const ir::value each : expr::trace<Selector, expr::type_list<Ts...>>::lower(state, columns)) {
    const ir::value element = ir::stored(each);
    state.into.emit(opcode::store, element.type, element, state.into.constant(true), {}, position++);
  }
  return ir::confine_loops(ir::spread_precision(ir::prune(state.into.code())));
}

/// Columns as they lie in memory.
struct packed_columns {
  void add(const column& source) {
    const unsigned size = size_of(source.type);
    std::vector<bits>& words = storage.emplace_back(source.values.size());
    for (std::size_t row = 0; row < words.size(); ++row)
      std::memcpy(reinterpret_cast<char*>(words.data()) + row * size, &source.values[row], size);
    addresses.push_back(words.data());
    arrays.push_back(weft::detail::borrowed_array(words.data(), words.size(), size));
  }

  void read(std::size_t index, column& target) const {
    const unsigned size = size_of(target.type);
    for (std::size_t row = 0; row < target.values.size(); ++row) {
      std::memcpy(&target.values[row], static_cast<const char*>(addresses[index]) + row * size, size);
      target.values[row] = wrap(target.type, target.values[row]);
    }
  }

  std::vector<std::vector<bits>> storage;
  std::vector<void*> addresses;
  std::vector<weft::detail::array_ref> arrays;
};

/// What `code` stores on `device`, for which the interpreter stands in if it is the CPU.
inline std::vector<column> stored_by(const ir::table& code, const std::vector<column>& inputs,
                                     weft::device device = weft::default_device(),
                                     ir::precision mode = ir::precision::exact) {
  namespace detail = weft::detail;
  const std::size_t rows = inputs[0].values.size();
  packed_columns in, out;
  for (const column& each : inputs) in.add(each);
  std::vector<column> results;
  for (const ir::instruction& each : code)
    if (each.op == opcode::store) out.add(results.emplace_back(column{each.type, std::vector<bits>(rows)}));

  if (auto* const target = detail::device_access::accelerator_of(device)) {
    const ir::table guarded = ir::guard(code, true);
    interpreted_merge::code = guarded;
    const detail::program what{"trial", guarded, mode, nullptr, nullptr, interpreted_merge::merge, nullptr};
    detail::given_arrays destination(out.arrays);
    bits unused[ir::most_results] = {};
    target->run({what, rows, {}, in.arrays, &destination}, unused);
  } else {
    const ir::frame frame{rows, nullptr, in.addresses.data(), out.addresses.data()};
    detail::check::interpreter(code, frame, detail::check::call_routine).run(0, rows);
  }
  for (std::size_t k = 0; k < results.size(); ++k) out.read(k, results[k]);
  return results;
}

/// Checks the types and the bits that `selector` gives against `reference`, on each edge value of `A` with each of `B`.
template <class A, class B>
void check_lowered(auto selector, auto reference) {
  const auto [left, right] = crossed(edges<A>(), edges<B>());
  const std::vector<column> inputs{column_of(left), column_of(right)};
  const std::vector<column> got = stored_by(table_of<A, B>(selector), inputs);
  REQUIRE(got.size() == std::tuple_size_v<decltype(reference(A{}, B{}))>);
  std::vector<column> wanted(got.size());
  for (std::size_t row = 0; row < left.size(); ++row) {
    column* next = wanted.data();
    std::apply(
        [&]<class... Ts>(Ts... each) {
          ((next->type = stored_type(scalar_of<Ts>), (next++)->values.push_back(to_bits(each))), ...);
        },
        reference(left[row], right[row]));
  }
  CHECK(std::ranges::equal(got, wanted, {}, &column::type, &column::type));
  CHECK(differences(got, wanted, inputs) == "");
}
}  // namespace tests
