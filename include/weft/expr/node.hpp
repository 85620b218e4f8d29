// The nodes of an expression tree. A tree's type gives its table, and its value gives that table's arguments.
//
// Each node has an element `type`, a `census`, `collect`, which hands over the scalars and arrays in its leaves, and
// `lower`, which records it and meets those leaves in the same order.
#pragma once

#include <weft/core/array.hpp>
#include <weft/ir/rules/conversion.hpp>
#include <weft/ir/rules/indexing.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <utility>

namespace weft::detail::expr {
/// How many of each thing a tree holds.
struct census {
  std::size_t nodes = 0;
  std::size_t scalars = 0;
  std::size_t arrays = 0;
  std::size_t columns = 0;  ///< the arrays that are read row by row
  std::size_t names = 0;    ///< the leaves that stand for a value that is bound elsewhere
  std::size_t levels = 0;   ///< of folds within folds

  friend constexpr census operator+(census a, census b) {
    return {a.nodes + b.nodes,     a.scalars + b.scalars, a.arrays + b.arrays,
            a.columns + b.columns, a.names + b.names,     a.levels > b.levels ? a.levels : b.levels};
  }
};

/// Where `collect` puts the next scalar and the next array.
struct collector {
  bits* scalars = nullptr;
  array_ref* arrays = nullptr;

  [[nodiscard]] constexpr collector after(census passed) const {
    return {scalars + passed.scalars, arrays + passed.arrays};
  }
};

/// What `lower` needs besides the names that `let` has bound.
struct lowering {
  ir::recorder into;
  bits scalars = 0;  ///< the arguments met so far
  bits arrays = 0;
  const bits* literals = nullptr;      ///< if set, the next leaves are constants, and these are their values
  const ir::value* columns = nullptr;  ///< what the placeholders stand for
  bool refused = false;                ///< a `static_assert` has spoken, so no other mistake needs to
  ir::value row;  ///< if set, the sources are read at this i64, which is one of their rows, or is 0 if they have none

  [[nodiscard]] constexpr census position() const { return {.scalars = scalars, .arrays = arrays}; }
  constexpr void seek(census to) { scalars = to.scalars, arrays = to.arrays; }

  /// Idle lanes count on past the last row.
  constexpr ir::value current_row() { return row.owner != nullptr ? row : into.leaf(opcode::row, scalar::i64); }

  constexpr ir::value next_column(scalar type) {
    return ir::cast(type, row.owner != nullptr ? into.emit(opcode::gather, stored_type(type), row, {}, {}, arrays++)
                                               : into.leaf(opcode::column, stored_type(type), arrays++));
  }

  constexpr ir::value next_scalar(scalar type) {
    if (literals != nullptr) return into.constant(type, *literals++);
    return ir::cast(type, into.leaf(opcode::argument, stored_type(type), scalars++));
  }
};

/// The scope of a whole tree: the lambda that made it, or void. Each `let` wraps it, and keeps `function`.
template <class Function>
struct outermost {
  using function = Function;
};

/// The `Function` of a tree that a kernel lowers.
struct in_kernel;

template <bool IsOwn>
constexpr void require_own_name() {
  static_assert(IsOwn,
                "A pipeline inside a lambda cannot use that lambda's parameters, as it runs once and not for each row; "
                "look values up in a weft::view instead.");
}

/// A literal or a captured value.
template <element T>
struct literal {
  using type = T;
  static constexpr census holds{.nodes = 1, .scalars = 1};
  T value;

  constexpr void collect(collector& out) const { *out.scalars++ = to_bits(value); }
  static constexpr ir::value lower(lowering& state, const auto& /*scope*/) { return state.next_scalar(scalar_of<T>); }
};

/// A value in a kernel, where each operation is recorded as it is made.
template <element T>
struct recorded {
  using type = T;
  static constexpr census holds{.nodes = 1};
  lowering* owner;
  ir::id index;
};

template <class Tree>
inline constexpr bool is_recorded = false;
template <class T>
inline constexpr bool is_recorded<recorded<T>> = true;

/// The value in a kernel of a tree that is recorded already, or that has only literals.
template <class Tree>
constexpr ir::value lower_now(lowering& state, const Tree& tree) {
  if constexpr (is_recorded<Tree>) {
    return {&state.into, tree.index, scalar_of<typename Tree::type>};
  } else {
    bits values[Tree::holds.scalars + 1] = {};
    collector out{values};
    tree.collect(out);
    state.literals = values;
    const ir::value lowered = Tree::lower(state, outermost<in_kernel>{});
    state.literals = nullptr;
    return lowered;
  }
}

/// A parameter of a stage's lambda.
template <class Function, std::size_t Index, element T>
struct placeholder {
  using type = T;
  static constexpr census holds{.nodes = 1, .names = 1};

  constexpr void collect(collector& /*out*/) const {}
  template <class Scope>
  static constexpr ir::value lower(lowering& state, const Scope& /*scope*/) {
    constexpr bool is_own = std::same_as<Function, typename Scope::function>;
    require_own_name<is_own>();
    return is_own ? state.columns[Index] : state.into.constant(T{});
  }
};

template <element T>
struct row_number {
  using type = T;
  static constexpr census holds{.nodes = 1};

  constexpr void collect(collector& /*out*/) const {}
  static constexpr ir::value lower(lowering& state, const auto& /*scope*/) {
    return state.row.owner != nullptr ? ir::convert(scalar_of<T>, state.row)
                                      : state.into.leaf(opcode::row, scalar_of<T>);
  }
};

/// An array, read row by row.
template <element T>
struct column {
  using type = T;
  static constexpr census holds{.nodes = 1, .arrays = 1, .columns = 1};
  array_ref array;

  void collect(collector& out) const { *out.arrays++ = array; }
  static constexpr ir::value lower(lowering& state, const auto& /*scope*/) { return state.next_column(scalar_of<T>); }
};

/// An array, read at an index.
template <element T, class Index>
struct subscript {
  using type = T;
  static constexpr census holds = Index::holds + census{.nodes = 1, .scalars = 1, .arrays = 1};
  array_ref array;
  Index index;

  void collect(collector& out) const {
    index.collect(out);
    *out.scalars++ = array.size;
    *out.arrays++ = array;
  }
  static constexpr ir::value lower(lowering& state, const auto& scope) {
    const ir::value position = Index::lower(state, scope);
    return ir::element_at(scalar_of<T>, state.arrays++, state.next_scalar(scalar::u64), position);
  }
};

/// An operator or function. `Rule` records it, given the type of its result and the values of its operands.
template <element T, auto Rule, class... Operands>
struct application {
  using type = T;
  static constexpr census holds = (census{.nodes = 1} + ... + Operands::holds);
  boost::hana::basic_tuple<Operands...> operands;

  constexpr void collect(collector& out) const {
    boost::hana::at_c<0>(operands).collect(out);
    if constexpr (sizeof...(Operands) > 1) boost::hana::at_c<1>(operands).collect(out);
    if constexpr (sizeof...(Operands) > 2) boost::hana::at_c<2>(operands).collect(out);
  }

  static constexpr ir::value lower(lowering& state, const auto& scope) {
    const ir::value values[] = {Operands::lower(state, scope)...};  // braces fix the order
    if constexpr (sizeof...(Operands) == 1) return Rule(scalar_of<T>, values[0]);
    else if constexpr (sizeof...(Operands) == 2) return Rule(scalar_of<T>, values[0], values[1]);
    else return Rule(scalar_of<T>, values[0], values[1], values[2]);
  }
};
}  // namespace weft::detail::expr
