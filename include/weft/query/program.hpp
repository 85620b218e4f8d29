// Makes a `program` from a table: this is where templates end.
#pragma once

#include <weft/check/interpreter.hpp>
#include <weft/check/routines.hpp>
#include <weft/cpu/loop.hpp>
#include <weft/ir/frozen.hpp>
#include <weft/ir/passes/counting.hpp>
#include <weft/ir/passes/finish.hpp>
#include <weft/ir/passes/guard.hpp>
#include <weft/query/query.hpp>
#include <weft/runtime/host_frame.hpp>
#include <weft/runtime/plan.hpp>
#include <weft/runtime/precompile.hpp>

namespace weft::detail::inline WEFT_BUILD {
WEFT_COLD inline std::string describe_fault(const job& work, const check::fault& fault) {
  const std::string place = concat(", at row ", fault.row, " in the kernel of ", work.what.name);
  if (fault.cause == ir::zero_divisor) return "integer division by zero" + place;
  const std::string index =
      is_signed(fault.index_type) ? concat(static_cast<std::int64_t>(fault.index)) : concat(fault.index);
  return concat("index ", index, " is out of bounds for ",
                fault.cause >= ir::field_index ? concat("a field of size ", fault.cause - ir::field_index)
                                               : concat("an array of size ", work.arrays[fault.cause].size),
                place);
}

/// A back end reports only the row of a fault. The interpreter runs that row of the recorded table to learn the cause.
[[noreturn]] WEFT_COLD inline void explain_fault(const job& work, ir::table_view recorded, const bits* results,
                                                 std::uint64_t row, check::routine_caller call) {
  const host_frame frame(work);
  check::interpreter interpreter(recorded, frame, call);
  // A fault in a combining function belongs to no row, so every row is tried.
  const bool has_row = !ir::contains(work.what.code, opcode::trap);
  if (has_row) interpreter.settle_searches(results, row);
  const auto fault = has_row ? interpreter.run(row, row + 1) : interpreter.run(0, work.rows);
  if (!fault && has_row)
    throw row_fault(concat("a zero divisor or an index out of bounds, from floats as the device rounded them, at row ",
                           row, " in the kernel of ", work.what.name));
  if (!fault)
    fail("the operation of a reduce divided by zero or indexed out of bounds, in the kernel of ", work.what.name);
  throw row_fault(describe_fault(work, *fault));
}

/// A job that no longer needs `bound`.
template <std::size_t Scalars, std::size_t Arrays>
bound_job keep(const program& what, ir::table_view recorded, const arguments<Scalars, Arrays>& bound,
               std::span<const array_ref> outputs, std::span<const aggregate_part> aggregates, staging stages) {
  return {&what,
          bound.rows,
          {bound.scalars.begin(), bound.scalars.end()},
          {bound.arrays.begin(), bound.arrays.end()},
          {outputs.begin(), outputs.end()},
          bound.place,
          recorded,
          aggregates,
          stages};
}

template <class Recipe, class Options>
constexpr staging staging_of() {
  if constexpr (!Recipe::staged) return {};
  else
    return {[](passes& run, bits* scalars, array_ref* arrays, std::uint64_t rows, std::uint64_t wanted) {
              return prepared_rows<Recipe, Options>(run, {scalars, arrays}, rows, wanted);
            },
            Recipe::moves_rows};
}

template <class Table, bool Checked>
struct guarded {
  static constexpr ir::table make() { return ir::guard(Table::view, Checked); }
};

template <class Table>
struct counted {
  static constexpr ir::table make() { return ir::counting(Table::view); }
};

/// `Maker` gives the table, and its `name`.
template <class Maker, class Options>
class program_for {
  using recorded = ir::finished<ir::frozen<Maker>>;
  using code = ir::frozen<guarded<recorded, !Options::unchecked>>;

 public:
  using loop = cpu::backend<code, Options::fast_math>;

 private:
  static void raise_fault(const job& work, const bits* results) {
    const std::uint64_t row = ir::first_fault(recorded::view, results);
    if (row == ir::no_row) return;
    if constexpr (ir::contains(recorded::view, category::routine))
      explain_fault(work, recorded::view, results, row, check::call_routine);
    else explain_fault(work, recorded::view, results, row, nullptr);
  }

  static constexpr program described = [] {
    program all{Maker::name, code::view, Options::fast_math ? ir::precision::fast : ir::precision::exact,
                loop::run,   nullptr,    loop::merge_sets,
                nullptr};
    if constexpr (ir::filters(code::view)) all.count = cpu::backend<ir::frozen<counted<code>>, Options::fast_math>::run;
    if constexpr (!Options::unchecked && ir::contains(recorded::view, opcode::check)) all.raise_fault = raise_fault;
    return all;
  }();

  static inline const enrolment enrolled{described};

 public:
  static const program& get() {
    static_cast<void>(&enrolled);  // a member that is never named is never made
    return described;
  }
};
}  // namespace weft::detail::inline WEFT_BUILD
