// error: A pipeline stores at most 64 columns
#include <weft/weft.hpp>

#include <cstddef>
#include <tuple>
#include <utility>

template <std::size_t... Each>
auto columns(std::index_sequence<Each...> /*each*/) {
  return weft::iota(9).select([](auto x) { return std::tuple{(static_cast<void>(Each), x)...}; }).to_buffer();
}

auto many() { return columns(std::make_index_sequence<65>{}); }
