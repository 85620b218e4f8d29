// error: weft's elements are bool, characters
#include <weft/weft.hpp>

auto total(const weft::buffer<long double>& values) { return weft::from(values).sum(); }
