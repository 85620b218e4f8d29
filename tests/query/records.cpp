#include <weft/weft.hpp>

#include <array>

#include "../support/keys.hpp"

using namespace tests;

namespace {
struct corner {
  std::int16_t x;
  bool visible;
};
WEFT_RECORD(corner, x, visible);

/// It has padding, a field that is not listed, and names that weft and the target languages use themselves.
struct shape {
  colour kernel;
  double node;
  int unlisted = 7;
  std::array<corner, 2> size;
  float value_type;
};
WEFT_RECORD(shape, kernel, node, size, value_type);

struct tally {
  colour key;
  std::size_t count;
  double total;
  friend bool operator==(const tally&, const tally&) = default;
};
WEFT_RECORD(tally, key, count, total);

std::vector<shape> shapes(std::size_t count) {
  std::vector<shape> all(count);
  for (int i = 0; shape & each : all) {
    const auto x = static_cast<std::int16_t>(i);
    each = {colour(i % 2), i * 0.5, i, {{{x, true}, {std::int16_t(-x), i % 3 == 0}}}, float(i)};
    ++i;
  }
  return all;
}
}  // namespace

TEST_CASE("fields are read at any length, and an array field at any index") {
  const auto total = [](const std::vector<shape>& all, int index) {
    return weft::from(all).sum(
        [=](auto s) { return weft::if_else(s.size[index].visible, s.size[index].x + s.node, s.value_type); });
  };
  for (const std::size_t count : {0U, 1U, 7U, 131U}) {
    double wanted = 0;
    for (const shape& s : shapes(count)) wanted += s.size[1].visible ? s.size[1].x + s.node : s.value_type;
    on_each_level([&] { CHECK(total(shapes(count), 1) == wanted); });
  }
  CHECK_REFUSED(total(shapes(1), 2), "index 2", "field of size 2");
  CHECK_REFUSED(total(shapes(1), -1), "index -1");
}

TEST_CASE("records are stored whole, and what is not listed stays") {
  const std::vector<shape> all = shapes(5);
  const auto changed = weft::from(all).where([](auto s) { return s.kernel == colour::green; }).select([](auto s) {
    const auto shown = weft::if_else(s.size[1].visible, s.size[1], corner{9, false});
    return weft::make<shape>(s.kernel, s.value_type, std::tuple{shown, s.size[0]}, 2.0F);
  });
  const auto check = [](std::span<const shape> rows, int unlisted) {
    CHECK((rows[0].node == 1 && rows[0].size[0].x == 9 && rows[0].size[1].x == 1 && rows[0].value_type == 2));
    CHECK((rows[1].kernel == colour::green && rows[1].size[0].x == -3 && rows[1].size[0].visible &&
           rows[1].unlisted == unlisted));
  };
  check(changed.to_vector(), 7);
  check(changed.to_buffer().read(), 0);
  std::vector<shape> output = shapes(3);
  weft::buffer<shape> held(output);
  CHECK((changed.into(output) == 2 && changed.into(held) == 2));
  check(output, 1);
  check(held.read(), 1);
  CHECK((output[2].node == 1 && held.read()[2].size[0].x == 2));
  CHECK_REFUSED(changed.into(std::span(output).first(1)), "too short");
}

TEST_CASE("records go through a grouping and a join, and a field that nothing uses is not computed") {
  const auto tallies = weft::from(shapes(5))
                           .group_by([](auto s) { return s.kernel; })
                           .aggregate(weft::count(), weft::sum([](auto s) { return s.node; }))
                           .as<tally>();
  const std::vector<colour> wanted{colour::green};
  const auto named =
      weft::from(wanted).select([](auto key) { return std::tuple{key, 1 / (weft::cast<int>(key) - 1)}; });
  const auto found = named.left_join(
                              tallies, first_column, [](auto t) { return t.key; }, tally{})
                         .select([](auto, auto, auto t) { return t; });
  CHECK((found.to_vector() == std::vector{tally{colour::green, 2, 2}}));
}
