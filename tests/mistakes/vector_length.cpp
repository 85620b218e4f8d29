// error: A weft::vec has 2, 3 or 4 numbers
#include <weft/weft.hpp>

weft::vec<float, 5> too_long;
