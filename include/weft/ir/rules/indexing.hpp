// Reads an array at any index without touching memory outside it.
#pragma once

#include <weft/ir/rules/conversion.hpp>

namespace weft::detail::ir {
/// The element of array number `array`, which has `size` of them. An index out of bounds is a fault.
constexpr value element_at(scalar type, bits array, value size, value index) {
  recorder& into = *index.owner;
  index = narrowest(stored(index));
  const bool small = holds(scalar::i32, index.type);
  const value position = convert(small ? scalar::i32 : scalar::i64, index);
  // As an unsigned number, a negative index is past any limit.
  const value inside = encoding(position) < (small ? convert(scalar::u32, lesser(size, bits{1} << 31)) : size);
  const value loaded = into.emit(opcode::gather, stored_type(type), select(inside, position, 0), {}, {}, array);
  return cast(type, into.emit(opcode::check, loaded.type, loaded, inside, index, array));
}
}  // namespace weft::detail::ir
