// The operations of core/operation.hpp that kernels add to those of pipelines.
#pragma once

// clang-format off
// What one thread does. The kernel language records these, but for `require`, which ir/passes/requirements.hpp adds.
#define WEFT_THREAD_OPERATIONS(X)                                                                                  \
  X(given, leaf, 0, "")               /* the scalar in this slot of a launch */                                    \
  X(thread_index, leaf, 0, "")        /* within the group; for these five, the immediate is the dimension */       \
  X(group_index, leaf, 0, "")                                                                                      \
  X(group_size, leaf, 0, "")                                                                                       \
  X(global_index, leaf, 0, "")                                                                                     \
  X(grid_size, leaf, 0, "")                                                                                        \
  X(input, leaf, 0, "")               /* an array that is only read; the immediate is its parameter */             \
  X(output, leaf, 0, "")              /* an array that may be written */                                           \
  X(table, leaf, 0, "")               /* an array of constants; the immediate is its attachment */                 \
  X(sized_shared, leaf, 0, "")        /* the group's; the immediate is the slot of its offset */                   \
  X(shared, sample, 0, "")            /* an array of the group's; the immediate is its length */                   \
  X(local, sample, 0, "")             /* an array of the thread's */                                               \
  X(flat, lookup, 2, "$0 + $1")       /* an i64 plus an index, where it matters only if that is not negative */    \
  X(place, lookup, 3, "")             /* in array $0 at index $1, touched only if $2; see `ir::spacing` */         \
  X(fetch, sample, 1, "$0")           /* what is at a place, or 0 if that is not touched */                        \
  X(put, statement, 2, "$0 = $1")                                                                                  \
  X(atomic, statement, 3, "")         /* relaxed; gives the old value; $2 is what a compare-exchange expects */    \
  X(fence, statement, 0, "")          /* the immediate is a `memory_scope` */                                      \
  X(variable, sample, 1, "")                                                                                       \
  X(read, sample, 1, "$0")                                                                                         \
  X(assign, statement, 2, "$0 = $1")                                                                               \
  X(begin_if, statement, 1, "")                                                                                    \
  X(begin_for, statement, 3, "")      /* the counter, from $0 to below $1 in steps of $2 */                        \
  X(begin_loop, statement, 0, "")     /* repeats until it is left; has a `loop_while` of its own */                \
  X(loop_while, statement, 1, "")     /* leaves the loop unless $0 */                                              \
  X(break_, statement, 0, "break")                                                                                 \
  X(continue_, statement, 0, "continue")                                                                           \
  X(return_, statement, 0, "return")                                                                               \
  X(end, statement, 0, "")                                                                                         \
  X(barrier, statement, 0, "")        /* every thread of the group reaches each of these four */                   \
  X(sub_group_barrier, statement, 0, "")                                                                           \
  X(shuffle, statement, 2, "")        /* $0, of 32 or 64 bits, as lane $1 of the sub-group has it */               \
  X(ballot, statement, 1, "")         /* a u32 with a bit for each lane of the sub-group where $0 holds */         \
  X(clock, sample, 0, "")                                                                                          \
  X(sleep, statement, 1, "")                                                                                       \
  X(join, lookup, 2, "$0, $1")        /* a call's arguments: all but the last, and the last */                     \
  X(call, statement, 1, "")           /* of the function that is attached at the immediate */                      \
  X(pure_call, sample, 1, "")                                                                                      \
  X(require, statement, 2, "")        /* the thread faults unless $0, at index $1; the immediate is the cause */

// Only in the tables that patterns/ makes for a GPU.
#define WEFT_GPU_OPERATIONS(X)                                                                                     \
  X(load, sample, 2, "$0[$1]")                                                                                     \
  X(write, statement, 3, "$0[$1] = $2")                                                                            \
  X(wide, statement, 0, "")           /* a variable of as many lanes as the immediate says */                      \
  X(load_wide, sample, 2, "")         /* a wide, from an array at an index that is a multiple of its lanes */      \
  X(write_wide, statement, 3, "")                                                                                  \
  X(lane, sample, 1, "")              /* the immediate is the lane */                                              \
  X(set_lane, statement, 2, "")                                                                                    \
  X(report, statement, 2, "")         /* notes that thread $0 faulted at index $1; the immediate is the cause */

// Only in the tables that cpu/ makes, in which a thread is a lane of a vector.
#define WEFT_VECTOR_OPERATIONS(X)                                                                                  \
  X(lane_count, leaf, 0, "")                                                                                       \
  X(ramp, lookup, 1, "")              /* $0 plus the lane's number */                                              \
  X(first_lane, lookup, 1, "")                                                                                     \
  X(lane_set, lookup, 1, "")          /* a u64 with a bit for each lane where $0 holds */                          \
  X(lanes_below, lookup, 2, "")       /* the set of lanes where the ramp from $0 is less than $1 */                \
  X(any_live, sample, 1, "")          /* whether a set has a thread that has neither returned nor faulted */       \
  X(retire, statement, 1, "")         /* the threads of a set return */

#define WEFT_KERNEL_OPERATIONS(X) WEFT_THREAD_OPERATIONS(X) WEFT_GPU_OPERATIONS(X) WEFT_VECTOR_OPERATIONS(X)
// clang-format on
