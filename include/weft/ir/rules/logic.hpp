// The operations that drop a fault in an operand that is not selected.
#pragma once

#include <weft/ir/rules/conversion.hpp>

namespace weft::detail::ir {
constexpr value truth(value of) { return cast(scalar::boolean, of); }

constexpr value and_then(value a, value b) { return select(truth(a), truth(b), false); }
constexpr value or_else(value a, value b) { return select(truth(a), true, truth(b)); }

constexpr value if_else(scalar type, value condition, value yes, value no) {
  return select(truth(condition), cast(type, yes), cast(type, no));
}
}  // namespace weft::detail::ir
