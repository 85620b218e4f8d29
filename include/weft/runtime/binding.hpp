// Checks a launch's arguments against a kernel's parameters. A typed call has had their kinds checked already.
#pragma once

#include <weft/core/leaves.hpp>
#include <weft/ir/rules/conversion.hpp>
#include <weft/runtime/execute.hpp>
#include <weft/runtime/parameters.hpp>

#include <cstring>
#include <span>
#include <string>

namespace weft::detail {
struct given_argument {
  const element_type* type = nullptr;
  unsigned dimensions = 0;  ///< 0 for a value
  bool is_writable = false;
  array_ref array = borrowed_array(nullptr, 0, 1);  ///< for a value, only its address
  bits rows = 0, columns = 0, stride = 0;
};

/// As it is written in C++.
inline std::string to_text(const ir::parameter& each) {
  constexpr const char* kinds[] = {"in", "out", "inout", "arg", "shared"};
  return concat(kinds[static_cast<std::size_t>(each.kind)], "<", each.type->name, each.dimensions == 2 ? ", 2>" : ">");
}

inline std::string signature_of(const ir::written_kernel& kernel) {
  std::string text = concat(kernel.name, "(");
  for (const ir::parameter& each : kernel.parameters)
    text += concat(&each == kernel.parameters.data() ? "" : ", ", to_text(each));
  return text + ")";
}

constexpr bool accepts(const ir::parameter& wanted, const element_type& type, unsigned dimensions, bool is_writable) {
  if (wanted.is_array())
    return dimensions == wanted.dimensions && type == *wanted.type && (is_writable || wanted.kind == ir::role::in);
  if (dimensions != 0) return false;
  if (wanted.kind == ir::role::shared) return type.is_scalar() && is_integer(type.number);
  if (!type.is_scalar() || !wanted.type->is_scalar()) return type == *wanted.type;
  return is_float(wanted.type->number) || !is_float(type.number);
}

/// Whether a binder looks for arguments that overlap.
enum class overlaps : bool { allowed, checked };

class binder {
 public:
  binder(const kernel_program& what, const ir::extents& grid, const ir::extents& group,
         std::span<const given_argument> given, overlaps rule = overlaps::checked)
      : work{&what, grid, group, {}, {}}, kernel_(what.source), given_(given) {
    if (given.size() != kernel_.parameters.size())
      fail("the kernel ", signature_of(kernel_), " takes ", kernel_.parameters.size(), " arguments, not ",
           given.size());
    for (std::size_t d = 0; d < 3 && group[0] != 0; ++d)
      if (grid[d] % group[d] != 0)
        fail("a grid of ", to_text(grid), " is not a multiple of its group of ", to_text(group), ", for the kernel ",
             kernel_.name);
    work.scalars.reserve(kernel_.slots() + 1);
    work.arrays.reserve(given.size());
    for (std::size_t i = 0; i < given.size(); ++i) bind(i);
    for (std::size_t i = 0; i < given.size() && rule == overlaps::checked; ++i)
      for (std::size_t j = 0; j < i; ++j) check_overlap(j, i);
  }

  launch work;

 private:
  template <class... Parts>
  [[noreturn]] void refuse(std::size_t i, const Parts&... parts) const {
    fail("argument ", i + 1, " of the kernel ", signature_of(kernel_), " ", parts...);
  }

  void bind(std::size_t i) {
    const ir::parameter& wanted = kernel_.parameters[i];
    const given_argument& given = given_[i];
    if (!accepts(wanted, *given.type, given.dimensions, given.is_writable))
      refuse(i, "cannot be ",
             given.dimensions == 0 ? "a value"
             : given.is_writable   ? "a"
                                   : "a read-only",
             given.dimensions == 0   ? ""
             : given.dimensions == 1 ? " range"
                                     : " matrix",
             " of ", given.type->name);
    if (is_parameter(given.array) && (wanted.kind != ir::role::arg || *given.type != *wanted.type))
      refuse(i, "cannot be a param<", given.type->name, ">, which stands only for an arg of its very type");
    work.arrays.push_back(wanted.is_array() || is_parameter(given.array) ? given.array : borrowed_array(nullptr, 0, 1));
    if (wanted.kind == ir::role::shared) {
      const auto count = static_cast<std::int32_t>(number(i, scalar::i32));
      if (count < 0) refuse(i, "is the negative length ", count);
      work.scalars.insert(work.scalars.end(), {to_bits(count), wrap(scalar::i32, work.sized_shared_bytes)});
      work.sized_shared_bytes += ir::padded(std::max<std::size_t>(to_bits(count), 1) * wanted.type->size);
    } else if (wanted.dimensions == 2) {
      work.scalars.insert(work.scalars.end(), {given.rows, given.columns, given.stride});
    } else if (wanted.is_array()) {
      work.scalars.push_back(given.array.size);
    } else if (wanted.type->is_scalar()) {
      work.scalars.push_back(number(i, wanted.type->number));
    } else {
      wanted.type->each_leaf([&](scalar type, std::uint32_t offset) {
        work.scalars.push_back(read_scalar(given.array.data, offset, type));
      });
    }
  }

  /// A float is rounded as C++ would round it. An integer must keep its value.
  [[nodiscard]] bits number(std::size_t i, scalar to) const {
    const scalar from = stored_type(given_[i].type->number);
    const bits given = read_scalar(given_[i].array.data, 0, from);
    if (from == to) return given;
    const ieee_mode mode;
    bits converted = meaning(opcode::convert, to, from, given, 0, 0);
    mode.settle(converted);
    if (is_float(from)) return converted;
    const bool negative = is_signed(from) && static_cast<std::int64_t>(given) < 0;
    const bits magnitude = negative ? 0 - given : given;
    const bool fits = is_float(to) ? magnitude == 0 || std::bit_width(magnitude >> std::countr_zero(magnitude)) <=
                                                           (to == scalar::f32 ? 24 : 53)
                                   : magnitude <= (negative ? 0 - lowest(to) : highest(to));
    if (!fits)
      refuse(i, "is ", negative ? "-" : "", magnitude, ", which does not fit ",
             scalar_names[static_cast<unsigned>(to)]);
    return converted;
  }

  void check_overlap(std::size_t i, std::size_t j) const {
    const array_ref &a = work.arrays[i], &b = work.arrays[j];
    const ir::array_use &first = work.what->uses[i], &second = work.what->uses[j];
    if (!(first.written || second.written) || !overlap(a, b)) return;
    if (a.data != b.data || a.size != b.size || a.element_size != b.element_size || a.backing != b.backing ||
        given_[i].stride != given_[j].stride)
      refuse(j, "overlaps argument ", i + 1, " without being the same storage, and one of them is written");
    unsigned spanned = 0;
    for (std::size_t d = 0; d < 3; ++d) spanned |= work.grid[d] > 1 ? 1U << d : 0;
    const auto is_own = [&](const ir::array_use& use) {
      return !(use.read || use.written) || (use.own_dimensions != 0 && (spanned & ~use.own_dimensions) == 0);
    };
    const bool both_touched = (first.read || first.written) && (second.read || second.written);
    if (!is_own(first) || !is_own(second) ||
        (both_touched && (first.row != second.row || first.column != second.column)))
      refuse(j, "overlaps argument ", i + 1,
             ", one of them is written, and a thread may touch more than its own element");
  }

  const ir::written_kernel& kernel_;
  std::span<const given_argument> given_;
};
}  // namespace weft::detail
