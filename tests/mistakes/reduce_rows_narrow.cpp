// error: whose type can hold each element
#include <weft/weft.hpp>

void sum(const weft::matrix<double>& m, weft::buffer<float>& totals) { weft::reduce_rows(m, totals); }
