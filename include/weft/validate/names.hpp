// How a report speaks of a launch's threads and memory.
#pragma once

#include <weft/check/findings.hpp>
#include <weft/runtime/launch.hpp>

#include <algorithm>
#include <string>

namespace weft::detail::validation {
inline std::string thread_name(const launch& work, bits number) {
  const bits line = number / work.grid[0];
  return concat("thread (", number % work.grid[0], ", ", line % work.grid[1], ", ", line / work.grid[1], ")");
}

/// Such as `.position[2]`.
inline std::string field_path(const element_type& type, bits offset) {
  if (type.is_array)
    return concat("[", offset / type.item->size, "]", field_path(*type.item, offset % type.item->size));
  for (const field& each : type.fields)
    if (offset >= each.offset && offset < each.offset + each.type->size)
      return concat(".", each.name, field_path(*each.type, offset - each.offset));
  return {};
}

inline std::string element_name(const launch& work, std::size_t parameter, bits offset) {
  const ir::parameter& array = work.what->source.parameters[parameter];
  const bits index = offset / array.type->size;
  const bits stride = array.dimensions == 2 ? std::max<bits>(work.scalars[array.slot + 2], 1) : 0;
  return concat("element ", stride == 0 ? concat(index) : concat("(", index / stride, ", ", index % stride, ")"),
                field_path(*array.type, offset % array.type->size), " of argument ", parameter + 1);
}

inline std::string location_name(const launch& work, check::location where) {
  const ir::written_kernel& kernel = work.what->source;
  const ir::instruction& array = kernel.recorded[where.array];
  if (array.op == opcode::shared)
    return concat("element ", where.offset / size_of(array.type), " of shared array ",
                  ir::count_of(kernel.recorded.first(where.array + 1), opcode::shared));
  if (array.op != opcode::sized_shared) return element_name(work, array.immediate, where.offset);

  // Each scalar of a record has an array of its own.
  std::size_t parameter = 0;
  while (kernel.parameters[parameter].slot + 1 != array.immediate) ++parameter;
  const element_type& type = *kernel.parameters[parameter].type;
  const bits length = work.scalars[array.immediate - 1];
  bits offset = 0;
  type.each_leaf([&](scalar leaf, std::uint32_t start) {
    const bits index = (where.offset - start * length) / size_of(leaf);
    if (where.offset >= start * length && index < length) offset = index * type.size + start;
  });
  return element_name(work, parameter, offset) + ", in shared memory";
}

inline std::string race_text(const launch& work, const check::race& found) {
  constexpr const char* verbs[] = {" reads it", " writes it", " reads it atomically", " changes it atomically"};
  const auto told = [&](const check::access& each) { return thread_name(work, each.thread) + verbs[each.what]; };
  return concat("data race on ", location_name(work, found.where), ": ", told(found.earlier), " and ",
                told(found.later),
                found.earlier.is_atomic() && found.later.is_atomic() ? ", from two groups, in the scope of a group"
                                                                     : ", and nothing orders the two");
}
}  // namespace weft::detail::validation
