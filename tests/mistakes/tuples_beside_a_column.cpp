// error: A range of pairs or tuples is the only argument of from
#include <weft/query/tuples.hpp>
#include <weft/weft.hpp>

#include <vector>

auto joined(const std::vector<std::pair<int, int>>& pairs) { return weft::from(pairs, weft::iota(9)); }
