// Each kind of loop at every short length, from unaligned starts, and against pages that cannot be touched.
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;

namespace {
enum class place : std::uint8_t { after_fence, unaligned, before_fence };

template <class T>
class room {
 public:
  /// `count` elements, with a known value in all the others.
  std::span<T> take(std::size_t count, place where) {
    std::ranges::fill(all_, blank);
    const std::size_t skipped = where == place::unaligned ? 1 + count % 13 : 0;
    return taken_ = where == place::before_fence ? all_.last(count) : all_.subspan(skipped, count);
  }

  /// Whether what was taken starts with `wanted`, and nothing else has changed.
  [[nodiscard]] bool holds_only(const std::vector<T>& wanted) const {
    const auto is_blank = [](T each) { return each == blank; };
    return same_rows(taken_.first(wanted.size()), wanted) && std::all_of(all_.data(), taken_.data(), is_blank) &&
           std::all_of(taken_.data() + wanted.size(), all_.data() + all_.size(), is_blank);
  }

 private:
  static constexpr T blank = 77;
  fenced<T> memory_{1'200};
  std::span<T> all_ = memory_.all(), taken_;
};

/// Calls `body` with whole numbers, small enough that floats add them exactly.
template <class T>
void on_each_length(const std::function<void(std::span<const T>, place)>& body) {
  room<T> input;
  std::vector<std::size_t> lengths = short_lengths();
  lengths.insert(lengths.end(), {511, 512, 513, 1'100});
  on_each_level([&] {
    for (const std::size_t length : lengths)
      for (const place where : {place::after_fence, place::unaligned, place::before_fence}) {
        if (!is_run_on("cpu") && where != place::before_fence) continue;  // a driver copies the input first
        INFO(length, " rows, at place ", static_cast<int>(where));
        const std::span<T> values = input.take(length, where);
        std::ranges::copy(random_values<std::int8_t>(length, length), values.begin());
        body(values, where);
      }
  });
}
}  // namespace

TEST_CASE_TEMPLATE("a map stores its rows and no others, at every length", T, std::int8_t, float) {
  room<T> narrow;
  room<double> wide;
  on_each_length<T>([&](std::span<const T> values, place where) {
    std::vector<T> negated;
    std::vector<double> halved;
    for (const T x : values) {
      negated.push_back(static_cast<T>(-x));
      halved.push_back(x * 0.5);
    }
    const auto rows = weft::from(values).select([](auto x) { return std::tuple{weft::cast<T>(-x), x * 0.5}; });
    CHECK(rows.into(narrow.take(values.size(), where), wide.take(values.size(), where)) == values.size());
    CHECK((narrow.holds_only(negated) && wide.holds_only(halved)));
  });
}

TEST_CASE_TEMPLATE("a filter stores its rows and no others, at every length", T, std::int8_t, std::int16_t, float) {
  room<T> narrow;
  room<std::int64_t> wide;
  on_each_length<T>([&](std::span<const T> values, place where) {
    const int bound = std::array{-200, -20, 100, 200}[values.size() % 7 % 4];
    std::vector<T> kept;
    std::vector<std::int64_t> places;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (static_cast<int>(values[row]) <= bound) continue;
      kept.push_back(values[row]);
      places.push_back(static_cast<std::int64_t>(row));
    }
    const auto rows = weft::from(values, weft::iota(std::ssize(values))).where([=](auto x, auto) { return x > bound; });
    // With no room to spare, a filter counts first.
    for (const std::size_t size : {kept.size(), values.size()}) {
      CHECK(rows.into(narrow.take(size, where), wide.take(size, where)) == kept.size());
      CHECK((narrow.holds_only(kept) && wide.holds_only(places)));
    }
  });
}

TEST_CASE_TEMPLATE("aggregates see their rows and no others, at every length", T, std::int8_t, std::uint16_t, float,
                   std::int64_t) {
  on_each_length<T>([](std::span<const T> values, place) {
    // The predicates hold for a 0, which is what pads a vector.
    const auto [count, sum, least, most, any_zero, no_seven] =
        weft::from(values)
            .where([](auto x) { return x != 5; })
            .aggregate(weft::count(), weft::sum(), weft::min(), weft::max(), weft::any([](auto x) { return x == 0; }),
                       weft::all([](auto x) { return x != 7; }));
    std::vector<T> kept(values.begin(), values.end());
    std::erase(kept, T{5});
    const auto wanted = std::tuple{kept.size(),
                                   std::accumulate(kept.begin(), kept.end(), decltype(sum){}),
                                   kept.empty() ? std::nullopt : std::optional(std::ranges::min(kept)),
                                   kept.empty() ? std::nullopt : std::optional(std::ranges::max(kept)),
                                   std::ranges::count(kept, T{0}) > 0,
                                   std::ranges::count(kept, T{7}) == 0};
    CHECK((std::tuple{count, sum, least, most, any_zero, no_seven} == wanted));
  });
}

TEST_CASE("no row past the end can fault or decide a search") {
  on_each_length<int>([](std::span<const int> values, place) {
    const int rows = static_cast<int>(values.size());
    CHECK(weft::iota(rows).all([=](auto row) { return 1'000'000 / (rows - row) > 0; }));
  });
}
