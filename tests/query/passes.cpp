// What plans and devices show of a query that takes several passes.
#include <weft/weft.hpp>

#include "../support/keys.hpp"
#include "../support/spy.hpp"

using namespace tests;

namespace {
/// The sum of the ten greatest counts of the keys that `others` has too.
auto busiest(const longs& keys, const longs& others, weft::device device = weft::default_device()) {
  return weft::from(keys)
      .on(device)
      .semi_join(weft::from(others), first_column, first_column)
      .group_by(first_column)
      .aggregate(weft::count())
      .order_by_descending(second_column)
      .take(10)
      .plan(weft::sum(second_column));
}
}  // namespace

TEST_CASE("a plan runs all its passes again, on the data as it is") {
  longs keys{1, 2, 2, 3};
  const longs others{2, 3};
  const auto plan = busiest(keys, others);
  CHECK(plan.run() == 3);
  keys[0] = 3;
  CHECK(plan.run() == 4);
  const weft::validation_report report = weft::validate(plan, {.devices = std::vector{weft::default_device()}});
  CHECK(report.devices.size() == 1);
  CHECK((report.issues.size() == 1 && report.issues[0].kind == weft::issue_kind::not_compared));
}

TEST_CASE("explain lists each pass with its bytes, and source has their kernels" * cpu_only()) {
  const longs keys(1'000), others(10);
  const auto plan = busiest(keys, others);
  const std::string text = plan.explain();
  INFO(text);
  CHECK(says(text, "pass 1: keys"));
  CHECK(says(text, "reads 80 bytes, writes 80 bytes\npass 2: joins, reads 8080 bytes, writes at most 8000 bytes"));
  CHECK(says(text, "pass 3: groups, reads at most 16000 bytes"));
  CHECK(says(text, "pass 4: finds the top 10"));
  CHECK((says(text, "pass 5") && !says(text, "pass 6")));
  const std::string source = plan.source(weft::dialect::opencl);
  for (const char* const kernel : {"weft_keys(", "weft_join_search(", "weft_sort_scatter(", "weft_group(", "weft_sum("})
    CHECK(says(source, kernel));
}

TEST_CASE("a plan has a source even if its input is too short to give a row" * cpu_only()) {
  CHECK(says(weft::iota(3).window(7, weft::sum()).plan(weft::count()).source(weft::dialect::cuda), "weft_count("));
}

TEST_CASE("between passes only sizes leave the device, and memory grows with the rows" * drivers_only() * large()) {
  const watched_device watched;
  const longs others = random_below(300, 100);
  std::size_t allocated = 0;
  for (const std::size_t rows : {operator_rows() / 2, 5 * operator_rows()}) {
    const longs keys = random_below(rows, 100);
    watched.driver->reset();
    CHECK(busiest(keys, others, watched.device).run() == busiest(keys, others, weft::device("cpu")).run());
    CHECK(watched.driver->uploaded == 8 * (rows + others.size()));
    CHECK(watched.driver->downloaded < 400);
    if (allocated != 0) CHECK(watched.driver->allocated <= 11 * allocated);
    allocated = watched.driver->allocated;
  }
  watched.driver->largest_allocation = 4'000;
  CHECK_REFUSED(busiest(longs(1'000), others, watched.device).run(), "out of memory");
}

TEST_CASE("the two sides of a join are on one device" * drivers_only()) {
  const auto rows = weft::iota(3);
  CHECK_REFUSED(rows.on(weft::device("cpu")).join(rows.on(weft::default_device()), first_column, first_column),
                "one device");
}
