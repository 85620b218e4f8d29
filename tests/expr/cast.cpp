#include <cstdint>
#include <tuple>

#include "../support/selection.hpp"

using namespace tests;
using std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t;

TEST_CASE_TEMPLATE("every type casts to every type", T, bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t,
                   int64_t, uint64_t, float, double) {
  // Enough rows for the loop of whole steps as well as the ragged one.
  const auto values = crossed(edges<int64_t>(), edges<T>()).second;
  check_select(
      [](auto x) {
        return std::tuple{cast<bool>(x),     cast<int8_t>(x),  cast<uint8_t>(x),  cast<int16_t>(x),
                          cast<uint16_t>(x), cast<int32_t>(x), cast<uint32_t>(x), cast<int64_t>(x),
                          cast<uint64_t>(x), cast<float>(x),   cast<double>(x)};
      },
      values);
}

TEST_CASE("characters and enums are elements") {
  const auto [letters, levels] = crossed(edges<char>(), edges<level>());
  std::vector<colour> colours;
  for (const char each : letters) colours.push_back(static_cast<colour>(each));
  check_select(
      [](auto letter, auto floor, auto hue) {
        return std::tuple{if_else(letter >= 'a' && letter <= 'z', cast<char>(letter - 32), letter),
                          letter + floor,
                          floor < ground,
                          hue == colour::blue,
                          max(hue, colour::green),
                          cast<level>(hue),
                          cast<colour>(floor * 0.75F),
                          cast<char16_t>(letter)};
      },
      letters, levels, colours);
}

TEST_CASE("bit_cast keeps every bit, and a chain of casts keeps every step") {
  check_on_edges<float, int64_t>([](auto x, auto n) {
    return std::tuple{bit_cast<uint32_t>(x),
                      bit_cast<int32_t>(x),
                      bit_cast<double>(n),
                      bit_cast<uint64_t>(bit_cast<double>(n)),
                      bit_cast<float>(cast<int32_t>(n)),
                      bit_cast<uint8_t>(x < 1),
                      cast<int64_t>(cast<uint32_t>(cast<int8_t>(n))),
                      cast<double>(cast<float>(n)),
                      cast<float>(cast<double>(n))};
  });
}
