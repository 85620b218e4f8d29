// error: A pipeline reads at most 256 arrays
#include <weft/weft.hpp>

#include <cstddef>
#include <utility>
#include <vector>

template <std::size_t... Each>
auto rows(const std::vector<int>& column, std::index_sequence<Each...> /*each*/) {
  return weft::from((static_cast<void>(Each), column)...).count();
}

auto many(const std::vector<int>& column) { return rows(column, std::make_index_sequence<257>{}); }
