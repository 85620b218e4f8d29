// The query operators that a device other than the CPU supplies. host/ has the CPU's, with the same meanings.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/leaves.hpp>
#include <weft/core/relation.hpp>
#include <weft/ir/passes/monoid.hpp>

#include <optional>
#include <span>

namespace weft::detail {
/// A monoid, with the arguments of the table that it came from.
struct bound_monoid {
  const ir::monoid& code;
  std::span<const bits> scalars;
  std::span<const array_ref> arrays;
};

[[noreturn]] WEFT_COLD inline void monoid_fault() {
  throw row_fault("the operation of a reduce or a scan divided by zero or indexed out of bounds");
}

/// The first `words` columns of a keyed relation are its key. If it has one more, that numbers its rows; else they
/// count from 0. No relation that is given is empty, but for the right side of a join.
class WEFT_SHARED operators {
 public:
  /// Sorts one column of integers, and stores as many of the first as `output` has rows.
  virtual void sort(const relation& values, scalar type, direction way, const relation& output) = 0;

  /// The numbers of the `wanted` first rows in the order of their keys, or of more. Equal keys keep their order.
  virtual relation order(const relation& keyed, std::size_t words, std::uint64_t wanted) = 0;

  /// From keys and inputs, each key once, in order, with its state. The first word of a state counts its rows.
  virtual relation group(const relation& rows, std::size_t words, const bound_monoid& monoid) = 0;

  /// The states of `groups`, whose keys are below `size`, each at the row that is its key.
  virtual relation spread(const relation& groups, std::uint64_t size, const bound_monoid& monoid) = 0;

  /// The state of each `length` rows in a row, of which there are some.
  virtual relation window(const relation& inputs, std::uint64_t length, const bound_monoid& monoid) = 0;

  /// Stores, as `type`, the monoid's one result over the rows up to each.
  virtual void scan(const relation& inputs, const bound_monoid& monoid, bool inclusive, scalar type,
                    const array_ref& output) = 0;

  /// The numbers of the left rows and, if the kind has them, of the right ones.
  virtual relation join(const relation& left, const relation& right, std::size_t words, join_kind kind) = 0;

  /// Copies a column to one scalar of each element of `output`.
  virtual void interleave(const array_ref& column, std::uint64_t rows, leaf_place place, const array_ref& output) = 0;

  virtual bits word_at(const array_ref& column, std::uint64_t row) = 0;

 protected:
  ~operators() = default;
};
}  // namespace weft::detail
