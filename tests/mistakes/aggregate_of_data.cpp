// error: An aggregate takes a lambda, not data
#include <weft/weft.hpp>

auto dot(const weft::buffer<int>& x, const weft::buffer<int>& y) { return weft::sum(x * y); }
