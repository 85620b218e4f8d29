// error: into takes one output for each column
#include <weft/weft.hpp>

#include <vector>

void fill(std::vector<int>& out) { weft::from(weft::iota(9), weft::iota(9)).into(out); }
