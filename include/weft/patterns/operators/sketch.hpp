// Writes an operator's kernel and binds its arguments in one go. Sizes and arrays are arguments, so that the table,
// which is the key of the built kernel, does not change with the data.
#pragma once

#include <weft/core/callback.hpp>
#include <weft/core/relation.hpp>
#include <weft/ir/kernel.hpp>
#include <weft/ir/rules/conversion.hpp>
#include <weft/ir/statements.hpp>
#include <weft/patterns/machine.hpp>

#include <string>
#include <vector>

namespace weft::detail::patterns {
using ir::value;

/// An array, or a scalar if the kernel's parameter is one.
struct binding {
  array_ref array = borrowed_array(nullptr, 0, 1);
  bits word = 0;
};

/// Where operators' kernels run. Every array that it is given is a buffer's.
class workshop {
 public:
  machine target;
  std::uint32_t most_groups = 1;

  virtual array_ref allocate(std::uint64_t count, unsigned element_size) = 0;

  /// The immediate of each parameter is its place among `bindings`.
  virtual void launch(const ir::kernel& kernel, std::uint32_t groups, std::span<const binding> bindings) = 0;

  /// One element of an array of words. Where nothing runs, it is `assumed`.
  virtual bits read(const array_ref& array, std::uint64_t index, bits assumed) = 0;

 protected:
  workshop(machine device, std::uint32_t groups) : target(device), most_groups(groups) {}
  ~workshop() = default;
};

/// Operators count rows in 32 bits.
inline std::uint32_t few_enough(std::uint64_t rows) {
  if (rows >> 31 != 0)
    fail("an operator would have ", rows, " rows, and on a device other than the CPU the limit is 2147483647");
  return static_cast<std::uint32_t>(rows);
}

/// Where loops are limited, the most rows for a thread: a sort makes 10 iterations for each, and a join's search 67.
inline constexpr std::uint32_t most_scanned_rows = 5120, most_mapped_rows = 960;

/// How a launch divides rows: each group takes a range of `group_rows`.
struct division {
  std::uint32_t rows, group_size, groups, group_rows;

  /// A thread gets `least` rows or more, if there are as many. A lone thread is costly to start, and gets far more.
  division(const workshop& shop, std::uint64_t count, std::uint32_t threads, std::uint32_t least = 1,
           std::uint32_t most = most_scanned_rows)
      : rows(few_enough(count)), group_size(threads) {
    const std::uint32_t tile = threads == 1 ? std::max(least, 4096U) : threads * least;
    const std::uint32_t tiles = (std::max(rows, 1U) - 1) / tile + 1;
    group_rows = ((tiles - 1) / shop.most_groups + 1) * tile;
    if (shop.target.limits_loops) group_rows = std::min(group_rows, std::max(threads * most / tile, 1U) * tile);
    groups = (std::max(rows, 1U) - 1) / group_rows + 1;
  }
};

class sketch {
 public:
  sketch(workshop& shop, const division& split) : shop_(shop), split_(split) {}

  ir::recorder into;
  const value thread = into.leaf(opcode::thread_index, scalar::u32);
  const value group = into.leaf(opcode::group_index, scalar::u32);

  [[nodiscard]] std::uint32_t group_size() const { return split_.group_size; }

  value number(bits word, scalar type = scalar::u32) {
    bindings_.push_back({.word = word});
    return into.leaf(opcode::argument, type, bindings_.size() - 1);
  }

  value get(const array_ref& array, scalar type, value index) {
    return ir::load(parameter(opcode::input, array, type), index);
  }

  /// An element of an array of unsigned integers.
  value get(const array_ref& array, value index) { return get(array, integer_type(array.element_size, false), index); }

  void put(const array_ref& array, value index, value element) {
    ir::write(parameter(opcode::output, array, element.type), index, element);
  }

  /// To be called outside any block.
  value shared(scalar type, std::uint32_t length) { return into.leaf(opcode::shared, type, length); }

  void barrier() {
    if (group_size() > 1) into.leaf(opcode::barrier, scalar::boolean);
  }

  /// This group's rows.
  value first() { return group * number(split_.group_rows); }
  value last() {
    const value end = (group + 1) * number(split_.group_rows);
    return ir::lesser(end, number(split_.rows));
  }

  /// The threads of a group take turns with its rows.
  void each_row(const callback<void(value)>& body) {
    const value start = first() + thread;
    ir::loop(start, last(), group_size(), body);
  }

  /// They take turns with the numbers below `count`.
  void each_below(std::uint32_t count, const callback<void(value)>& body) {
    ir::loop(thread, into.constant(count), group_size(), body);
  }

  void launch(const std::string& name) {
    shop_.launch({"weft_" + name, ir::prune(into.code()), group_size()}, split_.groups, bindings_);
  }

 private:
  struct known_array {
    const void* data;
    std::size_t size;
    opcode op;
    value made;
  };

  value parameter(opcode op, const array_ref& array, scalar type) {
    for (const known_array& each : arrays_)
      if (each.data == array.data && each.size == array.size && each.op == op && each.made.type == type)
        return each.made;
    bindings_.push_back({array});
    arrays_.push_back({array.data, array.size, op, into.leaf(op, type, bindings_.size() - 1)});
    return arrays_.back().made;
  }

  workshop& shop_;
  division split_;
  std::vector<binding> bindings_;
  std::vector<known_array> arrays_;
};

using row_function = callback<value(sketch&, value row)>;

/// Launches `body` for each row.
inline void for_each(workshop& shop, const std::string& name, std::uint64_t rows,
                     const callback<void(sketch&, value row)>& body) {
  if (rows == 0) return;
  // Larger groups keep very many rows within the 65,535 groups that Vulkan guarantees.
  const bool is_vast = shop.target.limits_loops && rows >> 28 != 0;
  sketch kernel(shop, {shop, rows, std::max(shop.target.group_size, is_vast ? 64U : 1U), 1, most_mapped_rows});
  kernel.each_row([&](value row) { body(kernel, row); });
  kernel.launch(name);
}

/// A new array of what `element` gives for each row.
inline array_ref mapped(workshop& shop, const std::string& name, std::uint64_t rows, scalar type,
                        const row_function& element) {
  array_ref all = shop.allocate(rows, size_of(type));
  for_each(shop, name, rows, [&](sketch& k, value row) { k.put(all, row, ir::cast(type, element(k, row))); });
  return all;
}

inline relation new_relation(workshop& shop, std::uint64_t rows, std::size_t words) {
  relation made{few_enough(rows), {}};
  while (made.columns.size() < words) made.columns.push_back(shop.allocate(rows, sizeof(bits)));
  return made;
}
}  // namespace weft::detail::patterns
