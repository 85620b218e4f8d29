// A loop gives its whole result or, on a device that states a limit, an error.
#include <algorithm>
#include <numeric>

#include "../support/kernels.hpp"
#include "../support/spy.hpp"

using namespace tests;

namespace {
constexpr auto step = [](const auto& x, const auto&) { return x * 1664525U + 1013904223U; };

unsigned stepped(unsigned x, int trips) {
  for (int k = 0; k < trips; ++k) x = step(x, k);
  return x;
}

/// Only the last thread goes round the inner loop.
constexpr auto spin = kernel<"spin">([](thread t, inout<unsigned> values, arg<int> outer, arg<int> inner) {
  const auto i = t.global_id.x;
  auto x = t.var(values[i]);
  t.for_(0, outer, [&](auto) {
    t.for_(0, if_else(i == t.grid_size.x - 1, inner, 0), [&](auto k) { x = step(x, k); });
    t.barrier();
  });
  values[i] = x;
});

unsigned stepped_from_one(int trips) { return stepped(1, trips); }

constexpr weft::external<unsigned(int)> far{
    {.name = "steps",
     .cpu = stepped_from_one,
     .vulkan =
         "uint steps(int n) { uint x = 1u; for (int k = 0; k < n; ++k) x = x * 1664525u + 1013904223u; return x; }",
     .pure = true}};

constexpr auto call_far =
    kernel<"call_far">([](thread t, out<unsigned> value, arg<int> trips) { value[0] = t.call(far, trips); });

std::size_t limit() { return weft::default_device().capabilities().longest_loop; }

void check_spin(const auto& launched, int outer, int inner) {
  INFO(outer, " times ", inner);
  std::vector<unsigned> values(64, 1);
  const auto run = [&] { launched(grid(64).group(32), values, outer, inner); };
  if (to_bits(outer * inner) > limit()) {
    CHECK_REFUSED(run(), "ended a loop early", "kernel spin", std::to_string(limit()));
    return;
  }
  run();
  CHECK(values.back() == stepped(1, outer * inner));
}

/// With one compute unit, few rows make long loops.
weft::device narrow_device() {
  auto driver = std::make_unique<spy>(another_driver());
  driver->claimed.compute_units = 1;
  const weft::detail::patterns::machine target = weft::detail::machine_of(driver->claimed);
  return device_over(std::move(driver), target);
}
}  // namespace

TEST_CASE("a kernel's loops are whole, or the launch throws" * large()) {
  for (const auto& [outer, inner] : {std::pair{1, 65'536}, {1, 65'000}, {300, 300}, {200, 300}}) {
    check_spin(spin, outer, inner);
    check_spin(spin.with(weft::unchecked), outer, inner);
  }
}

TEST_CASE("a loop in an external function is whole too, or the launch throws" * doctest::skip(!is_run_on("vulkan"))) {
  std::vector<unsigned> value(1);
  call_far(grid(1), value, 1000);
  CHECK(value[0] == stepped(1, 1000));
  if (limit() < 100'000) CHECK_REFUSED(call_far(grid(1), value, 100'000), "ended a loop early", "kernel call_far");
}

TEST_CASE("a loop that is cut short in a queue fails its own event" * large() * drivers_only()) {
  weft::buffer<unsigned> values(32);
  weft::queue line;
  const auto before = line.submit(spin.plan(grid(32).group(32), values, 1, 10));
  const auto cut = line.submit(spin.plan(grid(32).group(32), values, 1, 70'000));
  CHECK_NOTHROW(before.wait());
  if (limit() < 70'000) CHECK_REFUSED(cut.wait(), "ended a loop early");
  else CHECK_NOTHROW(cut.wait());
}

TEST_CASE("each row of a fold has all of a device's iterations" * large() * drivers_only()) {
  const auto folded = [](const ints& trips) {
    return weft::from(trips).select([](auto n) { return weft::fold(0, n, 1U, step); }).with(weft::unchecked);
  };
  const auto is_odd = [](auto x) { return x % 2 == 1; };
  ints trips(40'001, 2);
  for (std::size_t row = 0; row < trips.size(); row += 256) trips[row] = 64'000;
  const std::vector<unsigned> found = folded(trips).where(is_odd).to_vector();
  CHECK(std::ranges::count(found, stepped(1, 64'000)) == std::ranges::count(trips, 64'000));
  CHECK(found.size() == trips.size());

  trips.back() = 70'000;
  if (limit() < 70'000) CHECK_REFUSED(folded(trips).where(is_odd).to_vector(), "ended a loop early", "fold");
  else CHECK(folded(trips).where(is_odd).to_vector().back() == stepped(1, 70'000));
}

TEST_CASE("weft's own loops stay within a device's limit" * large() * drivers_only()) {
  if (limit() == SIZE_MAX) return;
  const weft::device device = narrow_device();
  ints keys = random_ints(2'000'000, 0, 15, 1);
  const ints sorted = weft::from(keys).on(device).order_by().to_vector();
  std::ranges::sort(keys);
  CHECK((sorted == keys));

  ints distinct(600'000);
  std::iota(distinct.begin(), distinct.end(), 0);
  const auto itself = [](auto key) { return key; };
  CHECK(weft::from(distinct).on(device).semi_join(weft::from(distinct).on(device), itself, itself).count() ==
        distinct.size());

  constexpr int rows = 4'200'000;
  weft::buffer<int> a(rows), b(rows), c(rows), d(rows);
  const auto copies = weft::iota(rows).on(device).where([](auto n) { return n != 1; }).select([](auto n) {
    return std::tuple{n, n, n, n};
  });
  CHECK(copies.into(a, b, c, d) == rows - 1);
  CHECK(weft::from(d).on(device).sum() == std::int64_t{rows} * (rows - 1) / 2 - 1);
}
