// error: The output's element type could lose a value
#include <weft/weft.hpp>

void scale(weft::buffer<float>& y) { y = 0.5 * y; }
