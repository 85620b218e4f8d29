// error: transpose takes two weft::matrix
#include <weft/weft.hpp>

void turn(const weft::matrix<float>& m) { weft::transpose(m); }
