// Compares a `select` with the same lambda in plain C++.
#pragma once

#include <weft/weft.hpp>

#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "harness.hpp"
#include "plain.hpp"
#include "values.hpp"

namespace tests {
struct column {
  scalar type;
  std::vector<bits> values;
};

template <class Range>
column column_of(const Range& values) {
  using T = typename Range::value_type;
  column erased{scalar_of<T>, {}};
  for (const T each : values) erased.values.push_back(to_bits(each));
  return erased;
}

/// The first row of each column in which `got` is not `wanted`, with the inputs there. Empty if there is none.
inline std::string differences(const std::vector<column>& got, const std::vector<column>& wanted,
                               const std::vector<column>& inputs) {
  std::ostringstream text;
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    const auto &a = got[k].values, &b = wanted[k].values;
    if (a.size() != b.size()) return "the lengths differ";
    std::size_t row = 0;
    while (row < a.size() && same_bits(got[k].type, a[row], b[row])) ++row;
    if (row == a.size()) continue;
    text << std::dec << "\ncolumn " << k << ", row " << row << std::hex << ": " << a[row] << ", not " << b[row]
         << ", from";
    for (const column& each : inputs) text << ' ' << each.values[row];
  }
  return text.str();
}

template <class... Ts>
std::tuple<weft::buffer<Ts>...> buffers_for(std::tuple<plain::number<Ts>...>);

/// Checks the types and the bits of the tuple that `selector` returns, on every SIMD level.
template <class Selector, class... Ts>
void check_select(Selector selector, const std::vector<Ts>&... columns) {
  const auto rows = weft::from(columns...).select(selector);
  using buffers = decltype(rows.to_buffer());
  static_assert(std::same_as<buffers, decltype(buffers_for(selector(plain::number<Ts>{}...)))>);

  const std::vector<column> inputs{column_of(columns)...};
  REQUIRE(!inputs[0].values.empty());
  std::vector<column> wanted(std::tuple_size_v<buffers>);
  for (std::size_t row = 0; row < inputs[0].values.size(); ++row) {
    column* next = wanted.data();
    std::apply([&](auto... each) { ((next++)->values.push_back(to_bits(each.value)), ...); },
               selector(plain::number<Ts>{columns[row]}...));
  }
  on_each_level([&] {
    const auto erase = [](const auto&... each) { return std::vector<column>{column_of(each.read())...}; };
    CHECK(differences(std::apply(erase, rows.to_buffer()), wanted, inputs) == "");
  });
}

/// The same, on each edge value of `A` with each of `B`.
template <class A, class B, class Selector>
void check_on_edges(Selector selector) {
  const auto [left, right] = crossed(edges<A>(), edges<B>());
  check_select(selector, left, right);
}
}  // namespace tests
