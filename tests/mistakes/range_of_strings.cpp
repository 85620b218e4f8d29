// error: weft's elements are bool, characters
#include <weft/weft.hpp>

#include <string>
#include <vector>

auto named(const std::vector<std::string>& names) { return weft::from(names).count(); }
