// The automatic device, in a program whose one GPU is an OpenCL driver that claims the figures of an H100.
#include <sys/wait.h>
#include <unistd.h>
#include <weft/opencl/discover.hpp>
#include <weft/runtime/backend.hpp>
#include <weft/weft.hpp>

#include <cstdlib>
#include <vector>

#include "../support/spy.hpp"
#include "work.hpp"

using namespace tests;
namespace detail = weft::detail;
using ints = std::vector<int>;

namespace {
int listings = 0;
spy *gpu = nullptr, *twin = nullptr;

detail::discovery discover() {
  ++listings;
  detail::discovery real = detail::opencl::discover(), found;
  if (real.drivers.empty()) std::exit(work::skipped);
  found.drivers.emplace_back(gpu = new spy(std::move(real.drivers[0])));
  gpu->claimed.kind = weft::device_kind::gpu;
  gpu->claimed.compute_units = 132;
  gpu->claimed.lanes_per_unit = 128;
  gpu->claimed.clock_megahertz = 1'980;
  gpu->claimed.gigabytes_per_second = 3'000;
  gpu->claimed.uuid = {1, 2, 3};
  return found;
}

/// The same GPU again, and it claims to be faster this way.
detail::discovery discover_twin() {
  detail::discovery real = detail::opencl::discover(), found;
  found.drivers.emplace_back(twin = new spy(std::move(real.drivers.at(0))));
  twin->claimed = gpu->claimed;
  twin->claimed.language = weft::dialect::vulkan;
  twin->claimed.clock_megahertz *= 2;
  return found;
}

const bool joined = [] {
  detail::this_host() = {.threads = 2, .lanes = 8};
  detail::add_backend("opencl", discover);
  detail::add_backend("vulkan", discover_twin);
  detail::add_backend("cuda", []() -> detail::discovery { detail::fail("this driver is broken"); });
  return true;
}();

/// Work that is long by its bound, though each row's answer is its own number.
auto spun(int rows, int trips) {
  return weft::iota(rows).select(
      [=](auto i) { return weft::fold(0, trips, i, [](auto x, auto) { return weft::max(x, 0); }); });
}

constexpr int rows = 1 << 17, many_trips = 1 << 13;

constexpr auto spin = weft::kernel<"spin">([](weft::thread t, weft::inout<int> a, weft::arg<int> trips) {
  t.for_(0, trips, [&](auto k) { t.if_(k == trips, [&] { a[t.global_id.x] = 0; }); });
  a[t.global_id.x] += 1;
});

bool launches(const std::function<void()>& action) {
  const std::size_t before = gpu->launches;
  action();
  return gpu->launches != before;
}

/// Puts back what the GPU claims.
struct claims {
  weft::device device{"opencl"};
  detail::device_facts before = gpu->claimed;

  claims() = default;
  claims(const claims&) = delete;
  claims& operator=(const claims&) = delete;
  ~claims() {
    gpu->claimed = before;
    gpu->largest_allocation = SIZE_MAX;
    device.limit_memory(SIZE_MAX);
  }
};

void check_sum_avoids_gpu(const std::string& reason) {
  const auto plan = spun(rows, many_trips).plan(weft::sum());
  CHECK(says(plan.explain(), "on cpu, chosen automatically"));
  CHECK(says(plan.explain(), reason));
  CHECK(!launches([&] { CHECK(plan.run() == work::triangle(rows)); }));
}
}  // namespace

// First, because devices are listed once.
TEST_CASE("small work lists no device") {
  const weft::device automatic = weft::default_device();
  CHECK((joined && automatic == weft::device("auto")));
  CHECK(automatic.name() == "auto");
  CHECK(automatic.capabilities().double_precision);
  for (const int count : {0, 16, 1'000, 50'000}) {
    CHECK(spun(count, 2).sum() == work::triangle(count));
    weft::buffer<int> values = spun(count, 2).to_buffer();
    spin(weft::grid(count), values, 2);
    CHECK(weft::from(values).inclusive_scan().to_vector().size() == values.size());
    CHECK(automatic.statistics().bytes_in_use == weft::device("cpu").statistics().bytes_in_use);
  }
  automatic.trim();
  CHECK(says(spun(16, 2).plan(weft::sum()).explain(), "on cpu, chosen automatically (it is small"));
  CHECK(says(spun(1'000, 2).plan(weft::sum()).explain(), "too little to start another device for"));
  CHECK(listings == 0);
}

TEST_CASE("long work goes to the GPU, past a back end that is broken") {
  const auto plan = spun(rows, many_trips).plan(weft::sum());
  CHECK(says(plan.explain(), "on opencl:0, chosen automatically (cpu would take about "));
  REQUIRE(listings == 1);
  CHECK(launches([&] { CHECK(plan.run() == work::triangle(rows)); }));
  CHECK(!launches([&] { CHECK(spun(rows, 1).sum() == work::triangle(rows)); }));
  CHECK(!launches([&] { CHECK(spun(10, 1 << 20).sum() == work::triangle(10)); }));
  CHECK(weft::default_device().statistics().allocations > weft::device("cpu").statistics().allocations);

  const detail::bound_job& bound = detail::plan_access::work_of(plan);
  CHECK(bound.place.form() == detail::device_form::automatic);
  CHECK((detail::decided(bound, true).target() == weft::device("opencl")));
  const auto placed = spun(rows, many_trips).on(weft::device("cpu")).plan(weft::sum());
  CHECK(detail::decided(detail::plan_access::work_of(placed), true).form() == detail::device_form::cpu);
}

TEST_CASE("validate takes the automatic device, and a refusal by its choice is an error") {
  const weft::validation_options here{.devices = {{weft::default_device()}}}, cpu{.devices = {{weft::device("cpu")}}};
  ints values(100);
  CHECK(weft::validate(spun(100, 3).plan(weft::sum()), here).devices == std::vector<std::string>{"auto"});
  CHECK(weft::validate(spin.plan(weft::grid(100), values, 3), here).devices == std::vector<std::string>{"auto"});
  CHECK(!weft::validate(spun(101, 3).plan(weft::into(values)), cpu).ok());
}

TEST_CASE("precompile builds for the GPU") {
  gpu->reset();
  weft::precompile();
  CHECK(gpu->loads.exchange(0) > 0);
  weft::precompile(weft::device("opencl"));
  CHECK(gpu->loads == 0);
}

TEST_CASE("a GPU that two back ends reach counts once") {
  const weft::device first("opencl"), second("vulkan");
  const auto plan = spun(rows, many_trips).plan(weft::sum());
  CHECK(!says(plan.explain(), "vulkan"));
  CHECK(twin->allocated + twin->loads + twin->compiles == 0);
  CHECK(weft::device_set({weft::device("cpu"), first, second}).name() == "cpu+opencl:0");
  CHECK((weft::device_set({second, first}) == second));

  twin->claimed.uuid[0] = 9;
  twin->claimed.clock_megahertz = 1;  // so that it is not given GLSL to build
  CHECK(says(plan.explain(), "vulkan:0 would take"));
  CHECK(weft::device_set({second, first}).name() == "vulkan:0+opencl:0");
  twin->claimed.uuid = gpu->claimed.uuid;
}

TEST_CASE("work follows its data") {
  constexpr int count = 1 << 22;
  ints on_host(count);
  CHECK(!launches([&] { spin(weft::grid(count), on_host, 0); }));
  CHECK(launches([&] { spin(weft::grid(rows), on_host, 1 << 11); }));

  weft::buffer<int> values = spun(count, 0).on(weft::device("opencl")).to_buffer();
  gpu->reset();
  CHECK(launches([&] { spin(weft::grid(10), values, 0); }));
  const auto scan = weft::from(values).inclusive_scan();
  CHECK(launches([&] { static_cast<void>(scan.to_buffer()); }));
  CHECK(gpu->downloaded < count);

  // Once both have it, small work is the CPU's; but it is still the GPU that wrote it.
  CHECK(values.read()[9] == 10);
  const auto plan = spin.plan(weft::grid(10), values, 0);
  const detail::launch& bound = detail::plan_access::work_of(plan).work;
  CHECK(says(detail::whereabouts(bound, {}), "cpu, chosen automatically (it is small"));
  CHECK(detail::decided(bound, {}, false).form() == detail::device_form::cpu);
  CHECK(detail::decided(bound, {}, true).form() == detail::device_form::one);
}

TEST_CASE_FIXTURE(claims, "a GPU is passed over if it lacks what the work needs") {
  ints values(rows);
  gpu->claimed.capabilities.largest_group = 64;
  CHECK(!launches([&] { spin(weft::grid(rows).group(128), values, 1 << 11); }));
  CHECK(launches([&] { spin(weft::grid(rows).group(64), values, 1 << 11); }));
  gpu->claimed.largest_allocation = rows;
  CHECK(!launches([&] { spin(weft::grid(rows), values, 1 << 11); }));
  CHECK(values == ints(rows, 3));

  device.limit_memory(1'000);
  check_sum_avoids_gpu("opencl:0 has too little memory");
}

TEST_CASE_FIXTURE(claims, "a GPU that fails is passed over, or the CPU starts again") {
  device.trim();
  gpu->largest_allocation = 0;
  check_sum_avoids_gpu("opencl:0 failed with");

  gpu->largest_allocation = rows;
  const auto numbers = spun(rows, many_trips);
  ints output(rows);
  REQUIRE(says(numbers.plan(weft::into(output)).explain(), "on opencl:0"));
  CHECK(numbers.into(output) == rows);
  CHECK(output.back() == rows - 1);

  gpu->largest_allocation = SIZE_MAX;
  const weft::buffer<int> values = spun(1 << 22, 0).on(device).to_buffer();
  device.trim();
  gpu->largest_allocation = 1 << 20;
  gpu->reset();
  CHECK(weft::from(values).inclusive_scan().to_buffer().read().back() == work::triangle(1 << 22));
  CHECK(gpu->allocated > 1 << 20);
}

TEST_CASE("a forked child works on the CPU") {
  REQUIRE(says(spun(rows, many_trips).plan(weft::sum()).explain(), "on opencl:0"));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // a deadlock becomes a failure
    std::_Exit(spun(rows, many_trips).sum() == work::triangle(rows) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}
