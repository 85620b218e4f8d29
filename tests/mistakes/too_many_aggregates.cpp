// error: These are too many aggregates for one pass
#include <weft/weft.hpp>

#include <cstddef>
#include <utility>

template <std::size_t... Each>
auto counts(std::index_sequence<Each...> /*each*/) {
  return weft::iota(9).aggregate((static_cast<void>(Each), weft::count())...);
}

auto many() { return counts(std::make_index_sequence<weft::detail::ir::most_results / 2>{}); }
