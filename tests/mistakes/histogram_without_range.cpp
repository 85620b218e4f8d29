// error: histogram takes integers and then counts
#include <weft/weft.hpp>

void count(const weft::buffer<float>& values, weft::buffer<int>& counts) { weft::histogram(values, counts); }
