#include <weft/query/tuples.hpp>
#include <weft/weft.hpp>

#include <array>
#include <map>
#include <range/v3/view/istream.hpp>
#include <range/v3/view/zip.hpp>
#include <sstream>

#include "../support/harness.hpp"

namespace {
using rows = std::vector<std::tuple<int, bool>>;

TEST_CASE("a range of pairs or tuples gives a column for each member") {
  const rows wanted{{1, true}, {2, false}, {3, true}};
  const std::vector<int> numbers{1, 2, 3};
  std::vector<bool> flags{true, false, true};
  CHECK((weft::from(wanted).to_vector() == wanted));
  CHECK((weft::from(std::map<int, bool>{{3, true}, {1, true}, {2, false}}).to_vector() == wanted));
  CHECK((weft::from(ranges::views::zip(numbers, flags)).to_vector() == wanted));
  CHECK(weft::from(rows()).to_vector().empty());

  using one_column = decltype(weft::from(numbers));
  static_assert(std::same_as<decltype(weft::from(std::vector<std::tuple<int>>())), one_column>);
  static_assert(
      std::same_as<decltype(weft::from(std::vector<std::array<int, 2>>())), decltype(weft::from(numbers, numbers))>);
}

TEST_CASE("tuples are copied when from is called") {
  rows given{{1, true}};
  const auto copied = weft::from(given);
  given.assign(100, {2, false});
  CHECK((copied.to_vector() == rows{{1, true}}));
}

TEST_CASE("a single-pass range with a sentinel is read once") {
  const rows wanted{{4, false}, {5, true}};
  const std::vector<bool> flags{false, true};
  std::istringstream zipped("4 5"), beside("4 5");
  CHECK((weft::from(ranges::views::zip(ranges::istream<int>(zipped), flags)).to_vector() == wanted));
  CHECK((weft::from(ranges::istream<int>(beside), flags).to_vector() == wanted));
}
}  // namespace
