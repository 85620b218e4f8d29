// The ways to call a kernel, and what a kernel may call.
#include <algorithm>
#include <atomic>
#include <list>
#include <numeric>
#include <thread>

#include "../support/kernels.hpp"
#include "../support/spy.hpp"

using namespace tests;
using weft::buffer;

namespace {
constexpr auto offset = kernel<"offset">(
    [](thread t, in<int> from, out<int> to, arg<int> more) { to[t.global_id.x] = from[t.global_id.x] + more; });

template <class T>
constexpr auto fill = kernel<"fill">([](thread t, out<T> to, arg<T> value) { to[t.global_id.x] = value; });

constexpr auto halve = [](thread t, inout<float> x) { x[t.global_id.x] *= 0.5f; };
[[maybe_unused]] constexpr auto exact_twin = kernel<"twin">(halve);
[[maybe_unused]] constexpr auto fast_twin = kernel<"twin">(halve, weft::fast_math);

constexpr auto guarded_wave = kernel<"guarded_wave">([](thread t, in<float> from, out<float> to) {
  const auto i = t.global_id.x;
  const auto x = if_else(i < from.size(), from[i], 0.0f);
  t.if_(i < to.size(), [&] { to[i] = weft::exp(x) * x + 1.0f; });
});

double weighted(std::int8_t count, double weight, bool negates) { return (negates ? -count : count) * weight; }
constexpr weft::external<double(std::int8_t, double, bool)> weigh{
    {.name = "weigh",
     .cpu = weighted,
     .cuda = "__device__ double weigh(signed char n, double w, bool negates) { return (negates ? -n : n) * w; }",
     .opencl = "double weigh(char n, double w, bool negates) { return (negates ? -n : n) * w; }",
     .vulkan = "double weigh(int8_t n, double w, bool negates) { return (negates ? -int(n) : int(n)) * w; }",
     .pure = true}};

bool always() { return true; }
constexpr weft::external<bool()> yes{{.name = "yes",
                                      .cpu = always,
                                      .cuda = "__device__ bool yes() { return true; }",
                                      .opencl = "bool yes(void) { return true; }",
                                      .vulkan = "bool yes() { return true; }"}};

constexpr auto weigh_all = kernel<"weigh_all">([](thread t, in<int> counts, out<double> found) {
  const auto i = t.global_id.x;
  found[i] = t.call(weigh, counts[i], 0.5f, i & 2) + t.call(weigh, 1, i, false) + t.call(yes);
});

std::atomic<int> noted = 0, ignored = 0;
void add_to_noted(int amount) {
  if (amount < 0) throw std::range_error("negative");
  noted += amount;
}
int count_as_ignored() { return ++ignored; }
constexpr weft::external<void(int)> note{{.name = "note", .cpu = add_to_noted}};
constexpr weft::external<int()> needless{{.name = "needless", .cpu = count_as_ignored, .pure = true}};

constexpr auto note_odd = kernel<"note_odd">([](thread t, in<int> amounts) {
  const auto amount = amounts[t.global_id.x];
  static_cast<void>(t.call(needless));
  t.if_(amount & 1, [&] { t.call(note, amount), t.call(note, 1000), t.call(note, 1000); });
});
}  // namespace

TEST_CASE("an array is a buffer or any range, and keeps what is not stored to") {
  ints range(5, -1);
  buffer<int> first(range), second(range);
  offset(grid(4), std::list{1, 2, 3, 4}, first, 10);
  offset(grid(3), first, second, 100);
  offset.on(weft::device("cpu"))(grid(1), ints{7}, second, 0);
  fill<int>(grid(0), second, 9);
  offset(grid(2), second, std::span(range).subspan(2), 0);
  CHECK(same_rows(first.read(), ints{11, 12, 13, 14, -1}));
  CHECK(same_rows(second.read(), ints{7, 112, 113, -1, -1}));
  CHECK(range == ints{-1, -1, 7, 112, -1});
  CHECK(weft::from(first).sum() == 49);
}

TEST_CASE_FIXTURE(watched_device, "a launch moves only the data that it needs" * drivers_only()) {
  constexpr std::size_t n = 1000, bytes = n * sizeof(int);
  buffer<int> from(ints(n, 1)), whole(ints(n, 2)), part(ints(n, 3));
  offset.on(device)(grid(n), from, whole, 5);
  offset.on(device)(grid(n), whole, from, 5);
  CHECK(driver->uploaded == bytes);
  offset.on(device)(grid(n - 1), from, part, 5);
  CHECK(driver->uploaded == 2 * bytes);
  CHECK(driver->downloaded < bytes);
  CHECK(driver->loads == 1);
  CHECK(same_rows(part.read().last(2), ints{16, 3}));
}

TEST_CASE("a plan runs on its data as that is then") {
  ints from{1, 2, 3};
  buffer<int> to(3);
  const weft::plan<void> borrows = offset.plan(grid(3), from, to, 10), owns = offset.plan(grid(2), ints{5, 6}, to, 0);
  CHECK(to.read()[0] == 0);
  from[2] = 30;
  const buffer<int> moved = std::move(to);
  borrows.run();
  CHECK(same_rows(moved.read(), ints{11, 12, 40}));
  owns.run();
  CHECK(same_rows(moved.read(), ints{5, 6, 40}));

  CHECK(says(borrows.explain(), "offset(in<int32_t>, out<int32_t>, arg<int32_t>) over 3 x 1 x 1 threads"));
  CHECK(says(borrows.explain(), "argument 2: 12 bytes, written"));
  CHECK(borrows.source(weft::dialect::opencl) == offset.source(weft::dialect::opencl));
  CHECK_REFUSED(offset.plan(grid(3).group(2), from, from, 0), "not a multiple");
}

TEST_CASE("the program's kernels are listed once each, and are found by name") {
  std::vector<std::string> signatures;
  for (const weft::listed_kernel& each : weft::kernels()) signatures.push_back(each.signature());
  CHECK(std::ranges::is_sorted(signatures));
  CHECK(std::ranges::count(signatures, "guarded_wave(in<float>, out<float>)") == 1);
  CHECK(std::ranges::count(signatures, "fill(out<float>, arg<float>)") == 1);

  const weft::listed_kernel found = weft::find_kernel("offset");
  const ints from{1, 2};
  ints to(2);
  found(grid(2), from, to, std::int64_t{5});
  CHECK(to == ints{6, 7});
  CHECK(found.name() == "offset");

  CHECK_REFUSED(weft::find_kernel("ofset"), "no kernel \"ofset\"", "offset");
  CHECK_REFUSED(weft::find_kernel("fill"), "fill(out<float>, arg<float>)", "fill(out<int32_t>, arg<int32_t>)");
  CHECK_REFUSED(weft::find_kernel("twin"), "that of 2 kernels");
  CHECK_REFUSED(found(grid(2), from, to), "offset(in<int32_t>, out<int32_t>, arg<int32_t>) takes 3 arguments, not 2");
  CHECK_REFUSED(found(grid(2), std::vector<float>(2), to, 1), "argument 1", "range of float");
  CHECK_REFUSED(found(grid(2), from, from, 1), "argument 2", "a read-only range of int32_t");
  CHECK_REFUSED(found(grid(2), from, matrix(to, 1, 2), 1), "argument 2", "a matrix of int32_t");
  CHECK_REFUSED(found(grid(2), from, to, 1.0), "argument 3", "a value of double");
  CHECK_REFUSED(found(grid(2), 1, to, from), "argument 1", "a value of int32_t");
}

TEST_CASE("an any_kernel holds any kernel of its signature") {
  using filler = weft::any_kernel<out<int>, arg<int>>;
  ints to(3);
  filler held;
  CHECK(!held);
  CHECK_REFUSED(held(grid(3), to, 1), "holds no kernel");
  held = fill<int>;
  held(grid(3), to, 1);
  held.on(weft::device("cpu")).plan(grid(1), to, 2).run();
  CHECK(to == ints{2, 1, 1});
  CHECK(held.signature() == "fill(out<int32_t>, arg<int32_t>)");

  weft::any_kernel<in<int>, out<int>, arg<int>>(weft::find_kernel("offset"))(grid(3), to, to, 1);
  CHECK(to == ints{3, 2, 2});
  CHECK_REFUSED(filler(weft::find_kernel("offset")), "offset(", "does not have the parameters (out<int32_t>, arg<");
  static_assert(!std::is_convertible_v<decltype(fill<float>), filler>);
}

TEST_CASE("an integer must fit its arg") {
  ints to(1);
  std::vector<float> floats(1);
  fill<int>(grid(1), to, std::int64_t{INT32_MIN});
  CHECK(to[0] == INT32_MIN);
  fill<float>(grid(1), floats, 1 << 30);
  CHECK(floats[0] == 0x1p30f);
  fill<float>(grid(1), floats, 0.1);
  CHECK(floats[0] == 0.1f);
  CHECK_REFUSED(fill<int>(grid(1), to, 2'147'483'648U), "argument 2", "fill(", "is 2147483648", "does not fit int32_t");
  CHECK_REFUSED(fill<int>(grid(1), to, INT64_MIN), "is -9223372036854775808");
  CHECK_REFUSED(fill<float>(grid(1), floats, 16'777'217), "is 16777217", "does not fit float");
}

TEST_CASE("unchecked and fast_math keep a sound kernel's meaning") {
  const fenced<float> from(100), to(100);
  const std::span few = from.all().last(37), more = to.all().last(51);
  std::ranges::copy(random_values<float>(few.size(), 1), few.begin());
  const auto quick = guarded_wave.with(weft::fast_math).with(weft::unchecked);
  on_each_level([&] {
    std::ranges::fill(more, -5.0f);
    quick(grid(70), few, more);
    for (std::size_t i = 0; i < more.size(); ++i)
      REQUIRE(more[i] == doctest::Approx(i < few.size() ? std::exp(few[i]) * few[i] + 1 : 1).epsilon(1e-5));
  });
  CHECK(says(guarded_wave.source(weft::dialect::cuda), "faults"));
  CHECK(!says(quick.source(weft::dialect::cuda), "faults"));
  CHECK(says(quick.source(weft::dialect::cuda), "__expf"));
}

TEST_CASE("an external function runs in the device's own language") {
  const ints counts = random_ints(45, -200, 200, 1);
  std::vector<double> wanted;
  for (int i = 0; const int count : counts)
    wanted.push_back(weighted(static_cast<std::int8_t>(count), 0.5, (i & 2) != 0) + i + 1), ++i;
  on_each_schedule([&] {
    std::vector<double> found(counts.size());
    weigh_all(grid(counts.size()), counts, found);
    CHECK(found == wanted);
  });
}

TEST_CASE("an external function with effects runs once for each call of each thread") {
  ints amounts(101);
  std::iota(amounts.begin(), amounts.end(), 0);
  CHECK_REFUSED(note_odd.source(weft::dialect::opencl), "external function note", "no OpenCL source");
  if (!is_run_on("cpu")) {
    CHECK_REFUSED(note_odd(grid(101), amounts), "note_odd", "no source for " + weft::default_device().name());
    return;
  }
  on_each_schedule([&] {
    CHECK_THROWS_AS(note_odd(grid(2), ints{2, -1}), std::range_error);
    noted = 0;
    note_odd(grid(101), amounts);
    CHECK(noted == 50 * 50 + 50 * 2000);
    CHECK(ignored == 0);
  });
}

TEST_CASE_FIXTURE(watched_device, "a device that lacks a type says so, and runs the rest" * drivers_only()) {
  driver->claimed.capabilities.double_precision = false;
  std::vector<double> found(1);
  CHECK_REFUSED(weigh_all.on(device)(grid(1), ints{1}, found), "private:0 has no double", "weigh_all");
  ints to(1);
  fill<int>.on(device)(grid(1), to, 3);
  CHECK(to[0] == 3);
}

TEST_CASE("several threads may launch at once, and each gets its own faults") {
  const buffer<int> from(ints(500, 1));
  on_each_thread_count([&] {
    std::atomic<int> right = 0;
    std::vector<std::jthread> callers;
    for (int caller = 0; caller < 4; ++caller)
      callers.emplace_back([&, caller] {
        for (int turn = 0; turn < 5; ++turn) {
          ints to(500), too_short(to_bits(caller));
          offset(grid(500), from, to, caller);
          right += to == ints(500, caller + 1);
          right +=
              unless_refused([&] { offset(grid(9), from, too_short, 0); }, {"index " + std::to_string(caller)}).empty();
        }
      });
    callers.clear();
    CHECK(right == 4 * 5 * 2);
  });
}
