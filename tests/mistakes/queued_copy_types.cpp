// error: A queued copy goes to an array of the same element type
#include <weft/weft.hpp>

void copy(weft::queue& queue, const weft::buffer<int>& from, weft::buffer<float>& to) { queue.copy(from, to); }
