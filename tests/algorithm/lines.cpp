// The algorithms that read a matrix once: transposing it, and combining its rows or columns.
#include <weft/runtime/footprint.hpp>
#include <weft/weft.hpp>

#include "../support/matrices.hpp"

using namespace tests;

namespace {
struct labelled {
  float value;
  char unlisted;
  std::int16_t label;
};
WEFT_RECORD(labelled, value, label);

namespace algorithms = weft::detail::algorithms;

template <class... Rest>
concept reduces_ints = requires(weft::matrix<int> items, std::vector<int> totals, Rest... rest) {
  launch_for(algorithms::reduce_tag<true>{}, weft::fast_math, items, totals, rest...);
};

struct greedy {
  static constexpr algorithms::name_text name = "greedy";
  using parameters = weft::detail::simt::signature<weft::out<float>>;

  static void check(const algorithms::operand& /*output*/) {}
  static void steps(const algorithms::stepper& /*next*/, const algorithms::operand& /*output*/) {
    throw std::bad_alloc();
  }
  static weft::detail::ir::thread_fault on_cpu(const weft::detail::ir::launch_frame& /*frame*/) {
    throw std::bad_alloc();
  }
};

std::vector<std::array<std::size_t, 3>> line_shapes() {
  std::vector<std::array<std::size_t, 3>> all{{0, 3, 0}, {3, 0, 0}, {1, 1, 0}, {35, 3, 0}, {18, 70, 1}};
  if (!is_simulated()) all.insert(all.end(), {{300, 64, 0}, {257, 131, 13}, {2, 4133, 0}, {4999, 5, 0}, {4999, 5, 1}});
  return all;
}

template <class T>
void check_transpose(std::size_t rows, std::size_t columns, std::size_t gap) {
  INFO(rows, " x ", columns);
  const gapped_matrix<T> from(rows, columns, gap, 1), to(columns, rows, gap == 0 ? 0 : 64 - rows % 64, 2);
  const std::vector<T> wanted = to.with([&](std::size_t i, std::size_t j) { return from(j, i); });
  on_each_schedule([&] {
    to.restore();
    weft::transpose(from.view(), to.view());
    CHECK(same_rows(to.all(), wanted));
  });
}
}  // namespace

TEST_CASE("transpose moves elements of each size, and leaves the gaps alone") {
  for (const auto [rows, columns, gap] : line_shapes()) {
    check_transpose<std::uint8_t>(rows, columns, gap);
    check_transpose<std::int16_t>(rows, columns, gap);
    check_transpose<float>(rows, columns, gap);
    check_transpose<std::int64_t>(rows, columns, gap);
  }
  const std::vector<labelled> from{{1, 'a', 2}, {3, 'b', 4}, {5, 'c', 6}, {7, 'd', 8}};
  std::vector<labelled> to(4, {0, 'z', 0});
  weft::transpose(weft::matrix(from, 2, 2), weft::matrix(to, 2, 2));
  CHECK((to[1].value == 5 && to[1].label == 6 && to[1].unlisted == 'z' && to[2].label == 4));

  std::vector<weft::float4x4> large(4), turned(4);
  large[1][3][2] = 5;
  weft::transpose(weft::matrix(large, 2, 2), weft::matrix(turned, 2, 2));
  CHECK((turned[2] == large[1] && turned[1] == large[2]));
}

TEST_CASE("a transpose that bypasses the cache" * large() * cpu_only()) {
  check_transpose<float>(1301, 1250, 0);
  check_transpose<float>(1301, 1250, 1);
}

TEST_CASE("rows and columns are summed, weighted and combined") {
  for (const auto [rows, columns, gap] : line_shapes()) {
    INFO(rows, " x ", columns);
    const gapped_matrix<float> items(rows, columns, gap, 1);
    const gapped_matrix<std::int8_t> bytes(rows, columns, gap, 2);
    for (float& each : items.all()) each = std::round(each * 8);  // so that every order gives the same sum
    std::vector<float> across(columns), down(rows), row_sums(rows), column_sums(columns), dots(rows), turned(columns);
    std::vector<int> row_peaks(rows, -1), column_peaks(columns, -1);
    for (std::size_t i = 0; i < rows; ++i)
      for (std::size_t j = 0; j < columns; ++j) {
        across[j] = static_cast<float>(j % 5), down[i] = static_cast<float>(i % 3);
        row_sums[i] += items(i, j), column_sums[j] += items(i, j);
        dots[i] += items(i, j) * across[j], turned[j] += items(i, j) * down[i];
        row_peaks[i] = std::max(row_peaks[i], bytes(i, j) * bytes(i, j));
        column_peaks[j] = std::max(column_peaks[j], bytes(i, j) * bytes(i, j));
      }
    const auto gives = [](const auto& wanted, const auto& run) {
      auto got = wanted;
      std::ranges::fill(got, 77);
      run(got);
      return got == wanted;
    };
    const auto larger = [](auto a, auto b) { return weft::max(a, b); };
    const auto square = [](auto x) { return x * x; };
    on_each_schedule([&] {
      CHECK(gives(row_sums, [&](auto& got) { weft::reduce_rows(items.view(), got); }));
      CHECK(gives(column_sums, [&](auto& got) { weft::reduce_columns(items.view(), got); }));
      CHECK(gives(dots, [&](auto& got) { weft::matvec(items.view(), across, got); }));
      CHECK(gives(turned, [&](auto& got) { weft::matvec(weft::transposed(items.view()), down, got); }));
      CHECK(gives(row_peaks, [&](auto& got) { weft::reduce_rows(bytes.view(), got, -1, larger, square); }));
      CHECK(gives(column_peaks, [&](auto& got) { weft::reduce_columns(bytes.view(), got, -1, larger, square); }));
    });
  }
}

TEST_CASE("sums of lines have the bits that the interpreter gives their kernels" * large()) {
  for (const auto [rows, columns, gap] : {std::array<std::size_t, 3>{37, 13, 0}, {3, 2131, 1}, {35, 77, 1}}) {
    INFO(rows, " x ", columns);
    const gapped_matrix<float> items(rows, columns, gap, 1);
    std::vector<float> across = random_values<float>(columns, 2), down = random_values<float>(rows, 3);
    on_each_level([&] {
      for (const weft::plan<void>& plan :
           {weft::matvec.plan(items.view(), across, down),
            weft::matvec.plan(weft::transposed(items.view()), down, across), weft::reduce_rows.plan(items.view(), down),
            weft::reduce_columns.plan(items.view(), across)}) {
        const weft::validation_report report = weft::validate(plan, {.devices = {{weft::default_device()}}});
        CHECK((report.issues.empty() && report.devices.size() == 1));
      }
    });
  }
}

TEST_CASE("a long line's sum is as close as a pipeline's" * large()) {
  const std::size_t length = is_simulated() ? 5000 : 1'000'000;
  const std::vector<float> tenths(length, 0.1F);
  std::vector<float> sum(1);
  const auto exact = doctest::Approx(double{0.1F} * static_cast<double>(length)).epsilon(4e-6);
  weft::reduce_rows(weft::matrix(tenths, 1, length), sum);
  CHECK(double{sum[0]} == exact);
  weft::reduce_columns(weft::matrix(tenths, length, 1), sum);
  CHECK(double{sum[0]} == exact);
}

TEST_CASE("a reduction of lines loses no identity and no result") {
  const std::vector<std::int8_t> bytes{5, 6, 7, 8};
  std::vector<int> totals{1, 2};
  const auto square = weft::matrix(bytes, 2, 2);
  const auto lesser = [](auto a, auto b) { return weft::min(a, b); };
  CHECK_REFUSED(weft::reduce_rows(square, totals, INT64_MAX, lesser), "9223372036854775807", "does not fit");
  CHECK(totals == std::vector{1, 2});
  weft::reduce_rows(square, totals, std::int64_t{127}, lesser);
  CHECK(totals == std::vector{5, 7});

  const auto halved = [](auto a, auto b) { return (a + b) * 0.5; };
  static_assert(reduces_ints<> && reduces_ints<int, decltype(lesser)>);
  static_assert(!reduces_ints<int> && !reduces_ints<double, decltype(lesser)> && !reduces_ints<int, decltype(halved)>);
}

TEST_CASE("a stride that leads to no element may be any number") {
  const std::vector<float> row{1, 2, 3};
  std::vector<float> sums(3), none;
  weft::reduce_columns(weft::matrix(row, 1, 3, SIZE_MAX), sums);
  CHECK(sums == row);
  CHECK_NOTHROW(weft::reduce_columns(weft::matrix(row, 100, 0, SIZE_MAX), none));
}

TEST_CASE("an algorithm that runs out of the host's memory says so") {
  std::vector<float> output(1);
  CHECK_REFUSED(weft::detail::plan_of(algorithms::bound<greedy>(output), {}).run(), "out of memory", "greedy");
}

TEST_CASE("the errors of these give the shapes") {
  std::vector<float> six(6), three(3), two(2);
  const weft::matrix wide(six, 2, 3);
  CHECK_REFUSED(weft::transpose(wide, weft::matrix(three, 1, 3)), "2 x 3", "1 x 3");
  CHECK_REFUSED(weft::transpose(wide, weft::matrix(six, 3, 2)), "overlaps", "2 x 3", "3 x 2");
  CHECK_REFUSED(weft::matvec(wide, two, two), "2 x 3", "a vector of 2");
  CHECK_REFUSED(weft::matvec(weft::transposed(wide), two, std::span(three).first(1)), "3 x 2", "a vector of 1");
  CHECK_REFUSED(weft::matvec(wide, three, std::span(three).first(2)), "overlaps");
  CHECK_REFUSED(weft::reduce_rows(wide, three), "rows", "2 x 3", "an array of 3");
  CHECK_REFUSED(weft::reduce_columns(wide, two), "columns", "2 x 3", "an array of 2");
  CHECK_REFUSED(weft::reduce_rows(wide, std::span(six).last(2)), "overlaps");
}

TEST_CASE("a fault in a reduction's lambda names the algorithm") {
  const std::vector<int> items{1, 2, 3, 0};
  std::vector<int> totals(2);
  const auto add = [](auto a, auto b) { return a + b; };
  CHECK_REFUSED(weft::reduce_rows(weft::matrix(items, 2, 2), totals, 0, add, [](auto x) { return 6 / x; }),
                "integer division by zero, in reduce_rows");
}

TEST_CASE("an algorithm is planned, queued, put in a graph and validated like a kernel") {
  constexpr std::size_t rows = 40, columns = 3;
  weft::buffer<float> items(random_values<float>(rows * columns, 1)), turned(rows * columns), sums(columns),
      again(columns);
  const weft::plan<void> plan = weft::reduce_columns.plan(weft::matrix(items, rows, columns), sums);
  CHECK(says(plan.explain(), "it runs fold_columns over 9 x 1 x 1 threads\nit runs fold_columns over 3 x 1 x 1"));
  CHECK(says(plan.source(weft::dialect::cuda), "__global__ void fold_columns("));
  const weft::detail::touches blocks = weft::detail::touches_of(weft::detail::plan_access::work_of(plan).work);
  CHECK((blocks.all.size() == 3 && blocks.all[2].bytes == 9 * sizeof(float)));
  CHECK(sums.read()[0] == 0);

  const weft::validation_report report = weft::validate(plan, {.devices = {{weft::default_device()}}});
  CHECK(report.issues.empty());
  CHECK(report.devices.size() == 1);

  weft::queue queue;
  queue.submit(weft::transpose.plan(weft::matrix(items, rows, columns), weft::matrix(turned, columns, rows)));
  queue.submit(weft::reduce_rows.plan(weft::matrix(turned, columns, rows), sums));
  weft::graph graph;
  const auto between = graph.transient<float>(rows * columns);
  graph.add(weft::transpose.plan(weft::matrix(items, rows, columns), weft::matrix(between, columns, rows)));
  graph.add(weft::reduce_rows.plan(weft::matrix(between, columns, rows), again));
  graph.run().wait();
  CHECK(same_rows(sums.read(), again.read()));
  plan.run();
  for (std::size_t i = 0; i < columns; ++i) CHECK(double{sums.read()[i]} == doctest::Approx(double{again.read()[i]}));
  CHECK(sums.read()[0] != 0);

  const weft::device both = weft::device_set({weft::device("cpu"), weft::default_device()});
  weft::reduce_columns.on(both)(weft::matrix(items, rows, columns), again);
  CHECK(same_rows(sums.read(), again.read()));
}
