// error: An output is a buffer, a std::span or a named contiguous container
#include <weft/weft.hpp>

#include <list>

void fill(std::list<int>& out) { weft::iota(9).into(out); }
