// error: The output's element type could lose a value
#include <weft/weft.hpp>

#include <vector>

void fill(std::vector<short>& out) { weft::iota(9).into(out); }
