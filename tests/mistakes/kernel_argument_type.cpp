// error: An argument does not suit its parameter
#include <weft/weft.hpp>

using fill_kernel = weft::any_kernel<weft::out<int>, weft::arg<int>>;

void run(const fill_kernel& fill, std::vector<float>& a) { fill(weft::grid(4), a, 1); }
