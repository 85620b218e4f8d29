#include <weft/weft.hpp>

#include <climits>
#include <cmath>
#include <span>

#include "../support/harness.hpp"

using namespace tests;
using weft::issue_kind;
namespace detail = weft::detail;

namespace {
weft::validation_options here() { return {.devices = {{weft::default_device()}}}; }

auto ratios(std::span<const int> a, std::span<const int> b, std::span<int> output) {
  return weft::from(a, b)
      .select([](auto x, auto y) { return weft::if_else(x == 7, 0, x / y + 1); })
      .plan(weft::into(output));
}

auto statistics(const std::vector<float>& data) {
  return weft::from(data).plan(weft::sum(), weft::max(), weft::all([](auto x) { return x < 9.0F; }),
                               weft::reduce(0.0F, [](auto a, auto b) { return a + b; }));
}

/// Validates a plan on a CPU that changes what its loop gave.
template <class Result>
weft::validation_report with_tampering(const weft::plan<Result>& plan,
                                       void (*change)(const detail::ir::frame&, detail::bits*)) {
  static detail::program honest;
  static decltype(change) tamper;
  detail::bound_job work = detail::plan_access::work_of(plan);
  honest = *work.what;
  tamper = change;
  detail::program faulty = honest;
  faulty.run = [](const detail::ir::frame& frame, detail::bits* results) {
    const std::uint64_t rows = honest.run(frame, results);
    tamper(frame, results);
    return rows;
  };
  work.what = &faulty;
  return weft::validate(weft::plan<Result>(work, nullptr), here());
}
}  // namespace

TEST_CASE("validate runs a pipeline on copies") {
  std::vector<int> a{8, 7, 9}, b{2, 0, 3};
  const auto report = weft::validate(ratios(a, b, a));
  CHECK(report.issues.empty());
  CHECK(report.devices.size() == weft::devices().size());
  CHECK(a == std::vector{8, 7, 9});
  CHECK(weft::validate(ratios({}, {}, {}), here()).issues.empty());
}

TEST_CASE("validate reports a pipeline's fault, and the overflows that are selected before it") {
  const std::vector<int> a{INT_MAX, 7, INT_MIN, INT_MAX, 1}, b{1, 0, -1, 1, 0};
  std::vector<int> output(5);
  CHECK(to_string(weft::validate(ratios(a, b, output), here())) ==
        "the pipeline's map: not ok; ran on the interpreter, " + weft::default_device().name() + R"(
  error: integer division by zero, at row 4 in the kernel of map
  warning: signed overflow: 2147483647 + 1 does not fit int32_t and wraps to -2147483648, at row 0 (2 cases)
  warning: signed overflow: -2147483648 / -1 does not fit int32_t and wraps to -2147483648, at row 2
)");
}

TEST_CASE("a short or overlapping output is refused in the copies too") {
  std::vector<int> a{1, 2, 3, 4}, b{1, 1, 1};
  const std::span<int> all(a);
  const auto overlapping = weft::validate(ratios(all.first(3), b, all.last(3)), here());
  CHECK(!overlapping.ok());
  CHECK(says(overlapping.issues.at(0).message, "overlaps"));
  CHECK(says(weft::validate(ratios(b, b, all.first(2)), here()).issues.at(0).message, "too short"));

  if (is_run_on("cpu")) return;
  const auto elsewhere = weft::validate(ratios(b, b, all.first(2)), {.devices = {{weft::device("cpu")}}});
  CHECK(elsewhere.issues.at(0).severity == weft::severity::warning);
}

TEST_CASE("a float sum may differ within its bound, and a float reduce by any amount") {
  std::vector<float> data(many_rows());
  for (std::size_t i = 0; i < data.size(); ++i) data[i] = std::sin(static_cast<float>(i)) + 0.1F;
  const auto report = weft::validate(statistics(data), here());
  INFO(report);
  CHECK(report.issues.size() == report.count(weft::severity::note));
  CHECK(report.devices.size() == 1);
  for (const float odd : {NAN, INFINITY, -0.0F}) CHECK(weft::validate(statistics({odd, odd}), here()).issues.empty());
  CHECK(weft::validate(statistics({}), here()).issues.empty());
}

TEST_CASE("validate names the aggregate or the output that differs" * cpu_only()) {
  const std::vector<float> data{1, 2, 3};
  const auto report = with_tampering(statistics(data), [](const auto& /*frame*/, detail::bits* results) {
    results[1] = detail::to_bits(6.0001);
    results[3] = detail::to_bits(-4.0F);
    results[4] = 1;
    results[5] = detail::to_bits(6.5F);
  });
  CHECK(to_string(report) == R"(the pipeline's aggregate: not ok; ran on the interpreter, cpu
  error: on cpu, aggregate 1 (sum) is 6.0001, where the interpreter has 6, 210 ulps away
  error: on cpu, aggregate 2 (max) is 4, where the interpreter has 3, 4194304 ulps away
  error: on cpu, aggregate 3 (all) is 0, where the interpreter has 1
  note: on cpu, aggregate 4 (reduce) is 6.5, where the interpreter has 6, 1048576 ulps away; the order of a reduce allows that
)");

  std::vector<int> a{4, 6}, output(3);
  const auto past_the_end = with_tampering(ratios(a, a, output), [](const auto& frame, detail::bits* /*results*/) {
    static_cast<int*>(frame.outputs[0])[2] = -5;
  });
  CHECK(past_the_end.issues.at(0).message == "on cpu, element 2 of output 1 is -5, where the interpreter has 0");
}
