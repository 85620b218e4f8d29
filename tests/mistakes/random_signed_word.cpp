// error: make a float of a uint32_t and a double of a uint64_t
#include <weft/weft.hpp>

auto numbers() {
  return weft::iota(3).select([](auto i) { return weft::random::to_uniform(i); });
}
