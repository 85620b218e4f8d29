#include <climits>
#include <cmath>
#include <sstream>

#include "../support/table_kernel.hpp"

using namespace tests;
using weft::arg, weft::grid, weft::in, weft::inout, weft::issue_kind, weft::out, weft::severity;

namespace {
constexpr auto scale_body = [](weft::thread t, in<float> input, out<float> output, arg<float> factor) {
  output[t.global_id.x] = input[t.global_id.x] * factor;
};
constexpr auto scale = weft::kernel<"validated_scale">(scale_body);

/// A CPU that interprets a kernel and then changes what it stored in its second argument.
struct faulty_cpu {
  static inline ir::table_view code;
  static inline void (*tamper)(float* stored);

  static ir::thread_fault run(const ir::launch_frame& frame) {
    table_kernel::interpret(code, frame);
    tamper(static_cast<float*>(frame.arrays[1]));
    return {};
  }

  static table_kernel running(ir::written_kernel kernel, ir::precision mode = ir::precision::exact) {
    code = kernel.recorded;
    kernel.mode = mode;
    return table_kernel(kernel, false, run);
  }
};

int calls = 0;
void count_call(int /*thread*/) { ++calls; }
constexpr weft::external<void(int)> log_call({.name = "log_call", .cpu = count_call});
}  // namespace

TEST_CASE("validate runs a kernel on every device, and leaves its arguments alone") {
  std::vector<float> host{1, 2, 3};
  weft::buffer<float> kept(3);
  scale(grid(3), host, kept, 2);  // its newest copy is now on the default device

  const auto report = weft::validate(scale.plan(grid(3), kept, host, 5));
  CHECK(report.issues.empty());
  CHECK(report.devices.size() == weft::devices().size());
  CHECK(weft::validate(scale.plan(grid(3), kept, kept, 5)).issues.empty());
  CHECK(weft::validate(scale.plan(grid(0), std::vector<float>(), host, 5)).issues.empty());
  CHECK(host == std::vector<float>{1, 2, 3});
  CHECK(kept.read()[2] == 6);
  CHECK_REFUSED(weft::validate(scale.plan(grid(3), kept, host, 5), {.absolute = -1}), "tolerance is -1");
}

TEST_CASE("arguments that are the same storage still are in the copies" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, out<int> a, in<int> b, out<int> c) {
    a[t.global_id.x] = 0;
    c[t.global_id.x] = 1 / b[t.global_id.x];
  }));
  std::vector<int> a{1}, b{1}, c{1};
  CHECK(kernel.validate(grid(1), a, b, c).ok());
  CHECK(kernel.validate(grid(1), a, a, c).count(issue_kind::fault) == 1);
}

TEST_CASE("validate reports each cause of a fault once, and keeps an unchecked kernel from the devices") {
  std::vector<float> input(4), output(9);
  const auto report = weft::validate(scale.plan(grid(9), input, output, 1), {.devices = {{weft::default_device()}}});
  std::ostringstream text;
  text << report;
  CHECK(text.str() == "the kernel validated_scale: not ok; ran on the interpreter, " + weft::default_device().name() +
                          "\n  error: index 4 is out of bounds for argument 1, an array of size 4, at thread (4, 0, 0) "
                          "in the kernel validated_scale (5 cases)\n");

  table_kernel unchecked(recording_of(scale_body), true);
  unchecked.options.devices = weft::devices();
  const auto skipped = unchecked.validate(grid(5), input, output, 1);
  CHECK(skipped.count(issue_kind::fault) == 1);
  CHECK(skipped.devices.empty());
}

TEST_CASE("validate reports results that differ by more than the tolerance" * cpu_only()) {
  const std::vector<float> input{1, 2, 4, NAN};
  std::vector<float> output(4);
  table_kernel kernel = faulty_cpu::running(recording_of(scale_body));
  const auto run = [&] { return kernel.validate(grid(4), input, output, 1); };

  faulty_cpu::tamper = [](float* stored) { stored[3] = -stored[3]; };
  CHECK(run().issues.empty());

  faulty_cpu::tamper = [](float* stored) { stored[1] = 2.0000005F, stored[2] = 3.9999988F; };
  const auto report = run();
  REQUIRE(report.issues.size() == 1);
  CHECK(report.issues[0].kind == issue_kind::difference);
  CHECK(report.issues[0].device == "cpu");
  CHECK(to_string(report.issues[0]) ==
        "error: on cpu, element 1 of argument 2 is 2.0000005, where the interpreter has 2, 2 ulps away; others are up "
        "to 5 away (2 cases)");
  kernel.options.ulps = 4;
  CHECK(says(run().issues.at(0).message, "element 2"));
  kernel.options.ulps = 5;
  CHECK(run().issues.empty());
  kernel.options = {.absolute = 2e-6};
  CHECK(run().issues.empty());

  table_kernel fast = faulty_cpu::running(recording_of(scale_body), ir::precision::fast);
  CHECK(fast.validate(grid(4), input, output, 1).issues.at(0).severity == severity::note);
  fast.options.ulps = 1;
  CHECK(!fast.validate(grid(4), input, output, 1).ok());

  faulty_cpu::tamper = [](float* stored) { stored[0] = NAN; };
  CHECK(says(run().issues.at(0).message, "element 0 of argument 2 is nan"));
}

TEST_CASE("a device that misses a fault differs" * cpu_only()) {
  std::vector<float> numbers(2);
  faulty_cpu::tamper = [](float* /*stored*/) {};
  const auto report = faulty_cpu::running(recording_of(scale_body)).validate(grid(3), numbers, numbers, 1);
  CHECK(report.issues.at(1).message == "on cpu, there is no fault; the interpreter has one");
}

TEST_CASE("the order of atomics excuses only what depends on it" * cpu_only()) {
  const table_kernel kernel =
      faulty_cpu::running(recording_of([](weft::thread t, inout<int> count, inout<float> sum, out<int> list) {
        auto slot = weft::atomic_add(count[0], 1);
        list[slot] = t.global_id.x;
        weft::atomic_add(sum[0], 0.125F);
      }));
  std::vector<int> count(1), list(80);
  std::vector<float> sum(1);
  faulty_cpu::tamper = [](float* stored) { stored[0] = 10.00005F; };
  const auto report = kernel.validate(grid(80), count, sum, list);
  REQUIRE(report.issues.size() == 1);
  CHECK(says(to_string(report.issues[0]), "note: argument 3 was not compared"));

  faulty_cpu::tamper = [](float* stored) { stored[0] = 10.001F; };
  CHECK(kernel.validate(grid(80), count, sum, list).count(issue_kind::difference) == 1);
}

TEST_CASE("a device that refuses a plan is an issue, and an error if the plan is for it") {
  std::vector<float> numbers(2048);
  const auto large = weft::validate(scale.plan(grid(2048).group(2048), numbers, numbers, 1));
  REQUIRE(large.count(issue_kind::refusal) == 1);
  CHECK(!large.ok());

  if (is_run_on("cpu")) return;
  table_kernel kernel(recording_of([](weft::thread t) { t.call(log_call, t.global_id.x); }));
  kernel.options.repeat_effects = true;
  const auto report = kernel.validate(grid(3));
  REQUIRE(report.issues.size() == 1);
  CHECK(report.issues[0].device == weft::default_device().name());
  CHECK(says(to_string(report.issues[0]), "error: " + weft::default_device().name() + " refused"));
}

TEST_CASE("an impure function is called as in one run, unless its effects may be repeated" * cpu_only()) {
  table_kernel kernel =
      faulty_cpu::running(recording_of([](weft::thread t, in<int>, out<float>) { t.call(log_call, t.global_id.x); }));
  faulty_cpu::tamper = [](float* /*stored*/) {};
  std::vector<float> unused;
  calls = 0;
  CHECK(kernel.validate(grid(3), std::vector<int>(), unused).issues.at(0).severity == severity::warning);
  CHECK(calls == 3);
  kernel.options.repeat_effects = true;
  CHECK(kernel.validate(grid(3), std::vector<int>(), unused).issues.empty());
  CHECK(calls == 9);
}

TEST_CASE("validate warns of overflow in the user's signed arithmetic, and of no other" * cpu_only()) {
  const table_kernel kernel(recording_of([](weft::thread t, out<int> result, arg<int> a, arg<int> b, arg<int> mode) {
    const auto when = [&](int which, auto value) { result[0] = weft::if_else(mode == which, value, result[0]); };
    when(0, a + b);
    when(1, a - b);
    when(2, a * b);
    when(3, -a);
    when(4, a / b);
    when(5, a / -1);
    when(6, weft::abs(a));
    when(7, a % b + a % -1 + a / 1 + (weft::mul_hi(a, a) & 0) + (a << 1));
    when(8, weft::cast<int>(weft::cast<unsigned>(a) + weft::cast<unsigned>(a)));
    t.if_(mode == 9, [&] { t.for_(a, INT_MAX, INT_MAX, [&](auto k) { result[0] = k; }); });
  }));
  std::vector<int> result(1);
  const auto run = [&](int mode, int b) { return kernel.validate(grid(1), result, INT_MIN, b, mode); };
  for (const int mode : {0, 2, 3, 4, 5, 6}) {
    INFO("mode ", mode);
    const auto report = run(mode, -1);
    CHECK(report.ok());
    CHECK(report.count(issue_kind::overflow) == 1);
  }
  CHECK(to_string(run(1, 1).issues.at(0)) ==
        "warning: signed overflow: -2147483648 - 1 does not fit int32_t and wraps to 2147483647, at thread (0, 0, 0)");
  for (const int mode : {1, 7, 8, 9})
    CHECK(to_string(run(mode, -1)) == "the kernel trial: ok; ran on the interpreter\n");
}
