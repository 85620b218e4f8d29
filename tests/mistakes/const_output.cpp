// error: An output is a buffer, a std::span or a named contiguous container
#include <weft/weft.hpp>

#include <vector>

void fill(const std::vector<int>& out) { weft::iota(9).into(out); }
