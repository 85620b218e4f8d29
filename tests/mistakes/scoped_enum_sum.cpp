// error: A scoped enum only compares with its own type
#include <weft/weft.hpp>

enum class colour { red, green };

auto total() { return weft::repeat(colour::red, 9).sum(); }
