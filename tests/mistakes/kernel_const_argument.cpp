// error: An out or inout argument is a buffer
#include <weft/weft.hpp>

using fill_kernel = weft::any_kernel<weft::out<int>, weft::arg<int>>;

auto bound(const fill_kernel& fill, const std::vector<int>& a) { return fill.plan(weft::grid(4), a, 1); }
