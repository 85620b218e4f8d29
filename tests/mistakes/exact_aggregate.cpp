// error: An exact sum is a terminal, not an aggregate
#include <weft/weft.hpp>

auto sums() { return weft::repeat(0.1, 9).window(3, weft::sum(weft::exact)).to_vector(); }
