// error: from takes a pipeline of one column
#include <weft/weft.hpp>

auto counted() { return weft::from(weft::from(weft::iota(9), weft::iota(9)), weft::iota(9)).count(); }
