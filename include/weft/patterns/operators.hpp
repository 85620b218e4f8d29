// The query operators, for every dialect.
#pragma once

#include <weft/patterns/operators/group.hpp>
#include <weft/patterns/operators/join.hpp>
#include <weft/patterns/operators/window.hpp>

namespace weft::detail::patterns {
class gpu_operators final : public operators {
 public:
  explicit gpu_operators(workshop& shop) : shop_(shop) {}

  void sort(const relation& values, scalar type, direction way, const relation& output) override {
    sort_values(shop_, values, type, way, output);
  }

  relation order(const relation& keyed, std::size_t words, std::uint64_t wanted) override {
    return patterns::order(shop_, keyed, words, wanted);
  }

  relation group(const relation& rows, std::size_t words, const bound_monoid& bound) override {
    const device_monoid monoid(shop_, bound);
    relation groups = patterns::group(shop_, rows, words, monoid);
    monoid.raise_fault();
    return groups;
  }

  relation spread(const relation& groups, std::uint64_t size, const bound_monoid& bound) override {
    return patterns::spread(shop_, groups, size, {shop_, bound});
  }

  relation window(const relation& inputs, std::uint64_t length, const bound_monoid& bound) override {
    const device_monoid monoid(shop_, bound);
    relation windows = patterns::window(shop_, inputs, length, monoid);
    monoid.raise_fault();
    return windows;
  }

  void scan(const relation& inputs, const bound_monoid& bound, bool inclusive, scalar type,
            const array_ref& output) override {
    const device_monoid monoid(shop_, bound);
    accumulation sums = monoid.over(inputs.columns);
    sums.is_short = !ir::contains(bound.code.recorded, opcode::fold);
    device_scan(shop_, "scan", inputs.rows, sums)
        .each([&](sketch& k, value row, const state& before, const state& after) {
          k.put(output, row,
                ir::cast(type, ir::results_from(bound.code.recorded, (inclusive ? after : before).data())[0]));
        });
    monoid.raise_fault();
  }

  relation join(const relation& left, const relation& right, std::size_t words, join_kind kind) override {
    return patterns::join(shop_, left, right, words, kind);
  }

  void interleave(const array_ref& column, std::uint64_t rows, leaf_place place, const array_ref& output) override {
    const unsigned size = size_of(place.type);
    for_each(shop_, "interleave", rows, [&](sketch& k, value row) {
      const value start = ir::convert(scalar::u64, row) * k.number(output.element_size / size, scalar::u64);
      const value index = start + k.number(place.offset / size, scalar::u64);
      k.put(output, index, k.get(column, row));
    });
  }

  bits word_at(const array_ref& column, std::uint64_t row) override { return shop_.read(column, row, 0); }

 private:
  workshop& shop_;
};
}  // namespace weft::detail::patterns
