// Every operation that a table can hold. The primitives are what hardware does in about one instruction, and some have
// preconditions; ir/rules/ builds C++'s operators from them, once for all back ends.
#pragma once

#include <weft/core/kernel_operations.hpp>
#include <weft/core/routines.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {
enum class category : std::uint8_t {
  leaf,       ///< has no operands; the immediate says which one it is
  primitive,  ///< a pure function of its operands, with its meaning in core/meaning.hpp
  routine,    ///< a math function, defined by a table of its own in ir/math/
  rare,       ///< `$0 ? f($1) : $2`, where f is a routine that is called only if some row needs it
  lookup,     ///< passes on or fetches a value, and may fault
  aggregate,  ///< folds an operand over all rows
  sink,       ///< what a pipeline or a routine delivers
  statement,  ///< happens where it stands, and is never merged
  sample,     ///< a statement that changes nothing, and so is dropped if nothing uses it
};

// X(name, category, operands, C spelling). In a spelling, $0 to $2 are operands and $T is the result's type. A dialect
// spells those that have none here.
// clang-format off
#define WEFT_OPERATIONS(X)                                                                                         \
  X(constant, leaf, 0, "")            /* the immediate is its bits */                                              \
  X(argument, leaf, 0, "")            /* one of the scalars that come with each run */                             \
  X(parameter, leaf, 0, "")           /* an operand of a routine or of a fold's combining function */              \
  X(row, leaf, 0, "")                 /* the row's number, wrapped to the type */                                  \
  X(column, leaf, 0, "")              /* this row's element of an array */                                         \
  X(convert, primitive, 1, "($T)$0")  /* not to or from bool; a float must fit the integer that it becomes */      \
  X(reinterpret, primitive, 1, "")    /* the same bits as another type of that size */                             \
  X(negate, primitive, 1, "-$0")      /* from here to popcount, types have 32 or 64 bits, and integers wrap */     \
  X(absolute, primitive, 1, "fabs($0)")       /* floats */                                                         \
  X(add, primitive, 2, "$0 + $1")                                                                                  \
  X(subtract, primitive, 2, "$0 - $1")                                                                             \
  X(multiply, primitive, 2, "$0 * $1")                                                                             \
  X(multiply_high, primitive, 2, "")          /* unsigned: the upper half of the full product */                   \
  X(divide, primitive, 2, "$0 / $1")          /* an integer divisor is neither 0 nor -1 */                         \
  X(shift_left, primitive, 2, "$0 << $1")     /* the count has the same type, and is below its width */            \
  X(shift_right, primitive, 2, "$0 >> $1")                                                                         \
  X(popcount, primitive, 1, "")               /* unsigned */                                                       \
  X(bit_and, primitive, 2, "$0 & $1")         /* these four take bool too */                                       \
  X(bit_or, primitive, 2, "$0 | $1")                                                                               \
  X(bit_xor, primitive, 2, "$0 ^ $1")                                                                              \
  X(bit_not, primitive, 1, "~$0")                                                                                  \
  X(equal, primitive, 2, "$0 == $1")                                                                               \
  X(less, primitive, 2, "$0 < $1")                                                                                 \
  X(less_equal, primitive, 2, "$0 <= $1")     /* floats */                                                         \
  X(lesser, primitive, 2, "$0 < $1 ? $0 : $1")                                                                     \
  X(greater, primitive, 2, "$0 > $1 ? $0 : $1")                                                                    \
  X(select, primitive, 3, "$0 ? $1 : $2")     /* a fault in the operand that is not selected is dropped */         \
  X(floor, primitive, 1, "floor($0)")                                                                              \
  X(ceil, primitive, 1, "ceil($0)")                                                                                \
  X(trunc, primitive, 1, "trunc($0)")                                                                              \
  X(nearest, primitive, 1, "rint($0)")        /* ties go to even */                                                \
  X(sqrt, primitive, 1, "sqrt($0)")                                                                                \
  X(fma, primitive, 3, "fma($0, $1, $2)")                                                                          \
  WEFT_ROUTINES(X)                                                                                                 \
  X(gather, lookup, 1, "")            /* an array's element at an i32 or i64 index that is in bounds, or is 0 */   \
  X(philox, lookup, 3, "")            /* word row + $0 of seed $1 and stream $2, which are uniform u64 */          \
  X(check, lookup, 3, "")             /* $0, which faults unless $1; $2 is the index to blame */                   \
  X(trap, lookup, 2, "")              /* $0; reports a fault in a combining function if $1 */                      \
  X(count, aggregate, 1, "")          /* the rows where $0 holds */                                                \
  X(sum, aggregate, 1, "")            /* of type i64, u64 or f64; floats are added in their own type at first */   \
  X(fold, aggregate, 3, "")           /* of $0, by $1, a function of two parameters, whose identity is $2 */       \
  X(search, aggregate, 1, "")         /* the lowest row where $0 holds; if the immediate is 1, it ends the run */  \
  X(moments, aggregate, 1, "")        /* the squared deviations from the mean of the f64 $0; only in a monoid */   \
  X(best, aggregate, 2, "")           /* the u64 $1 of the least pair ($0, $1); only in a monoid */                \
  X(result, sink, 1, "")              /* the immediate is its position */                                          \
  X(store, sink, 2, "")               /* appends $0 to an output if $1 */                                          \
  WEFT_KERNEL_OPERATIONS(X)                                                                                        \
  X(trip, leaf, 0, "")                /* the iterations that a loop has done; see ir/loops.hpp */                  \
  X(running, leaf, 0, "")             /* whether this row takes part in the iteration */                           \
  X(carried, leaf, 0, "")             /* a part of a loop's state, as an iteration finds it */                     \
  X(carry, lookup, 3, "")             /* such a part: $0 at first, and then $1; $2 is the part before it */        \
  X(iterate, lookup, 3, "")           /* $0 trips of the state that ends in $1, on the rows where $2 holds */      \
  X(outcome, lookup, 1, "")           /* a part of the state that loop $0 leaves */                                \
  X(precise, primitive, 1, "$0")      /* ir/passes/precision.hpp removes it */
// clang-format on

enum class opcode : std::uint8_t {
#define WEFT_ENUMERATOR(name, kind, arity, spelling) name,
  WEFT_OPERATIONS(WEFT_ENUMERATOR)
#undef WEFT_ENUMERATOR
};

struct operation {
  const char* name;
  category kind;
  unsigned arity;
  const char* spelling;
};

inline constexpr operation operations[] = {
#define WEFT_DESCRIPTION(name, kind, arity, spelling) {#name, category::kind, arity, spelling},
    WEFT_OPERATIONS(WEFT_DESCRIPTION)
#undef WEFT_DESCRIPTION
};
#undef WEFT_OPERATIONS

constexpr const operation& describe(opcode op) { return operations[static_cast<std::size_t>(op)]; }
constexpr category kind_of(opcode op) { return operations[static_cast<std::size_t>(op)].kind; }
constexpr bool opens_block(opcode op) { return op >= opcode::begin_if && op <= opcode::begin_loop; }
constexpr unsigned arity_of(opcode op) { return operations[static_cast<std::size_t>(op)].arity; }
}  // namespace weft::detail
