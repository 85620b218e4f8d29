// The places that stored rows can go.
#pragma once

#include <weft/core/leaves.hpp>
#include <weft/runtime/job.hpp>
#include <weft/runtime/storage.hpp>

#include <algorithm>
#include <exception>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::detail {
/// Arrays that exist already.
class given_arrays final : public destination {
 public:
  explicit given_arrays(std::span<const array_ref> outputs) { arrays = outputs; }

  [[nodiscard]] bool holds(std::uint64_t rows) const override {
    return std::all_of(arrays.begin(), arrays.end(), [=](const array_ref& each) { return each.size >= rows; });
  }
  void reserve(std::uint64_t rows) override {
    for (std::size_t i = 0; i < arrays.size(); ++i)
      if (arrays[i].size < rows)
        fail("output ", i, " is too short: there are ", rows, " rows, and it has room for ", arrays[i].size);
  }
};

/// Arrays that are allocated once their length is known. Each starts as nothing but its element size.
class new_arrays final : public destination {
 public:
  explicit new_arrays(std::span<array_ref> outputs, contents wanted = contents::any)
      : outputs_(outputs), wanted_(wanted) {
    arrays = outputs;
  }

  [[nodiscard]] bool holds(std::uint64_t /*rows*/) const override { return false; }
  void reserve(std::uint64_t rows) override {
    for (array_ref& each : outputs_) each = allocate_array(rows, each.element_size, wanted_);
  }

 private:
  std::span<array_ref> outputs_;
  contents wanted_;
};

/// A vector of the one column's elements, or of tuples.
template <storable... Ts>
class new_vector final : public destination {
 public:
  using row = std::conditional_t<sizeof...(Ts) == 1, std::tuple_element_t<0, std::tuple<Ts...>>, std::tuple<Ts...>>;
  std::vector<row> rows;

  new_vector() { sink = {take, this}; }
  new_vector(const new_vector&) = delete;
  new_vector& operator=(const new_vector&) = delete;

  [[nodiscard]] bool holds(std::uint64_t /*rows*/) const override { return false; }
  void reserve(std::uint64_t count) override {
    rows.clear();
    try {
      rows.reserve(count);
    } catch (const std::exception&) {
      fail("out of memory on the host for ", count, " rows of ", sizeof(row), " bytes");
    }
  }

 private:
  static void take(void* self, void* const* columns, std::size_t count) {
    static_cast<new_vector*>(self)->append(columns, count, std::index_sequence_for<Ts...>{});
  }

  template <std::size_t... Is>
  void append(void* const* columns, std::size_t count, std::index_sequence<Is...> /*indices*/) {
    if constexpr (element<row>) {
      const auto* const first = static_cast<const row*>(columns[0]);
      rows.insert(rows.end(), first, first + count);
    } else {
      for (std::size_t i = 0; i < count; ++i) rows.emplace_back(gathered<Ts>(columns + leaves_before<Is, Ts...>, i)...);
    }
  }
};
}  // namespace weft::detail
