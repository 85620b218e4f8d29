// error: This ring's actors send the host nothing
#include <weft/weft.hpp>

auto next(weft::ring<int>& ring) { return ring.receive(); }
