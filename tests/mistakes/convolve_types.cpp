// error: convolve takes an input, a filter, an output that is not const
#include <weft/weft.hpp>

void smooth(const weft::buffer<float>& signal, const weft::buffer<double>& filter, weft::buffer<float>& output) {
  weft::convolve(signal, filter, output);
}
