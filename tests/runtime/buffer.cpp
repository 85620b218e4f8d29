#include <weft/weft.hpp>

#include <list>
#include <optional>
#include <thread>
#include <utility>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;
using ints = std::vector<int>;
using weft::buffer;

namespace {
ints contents(const buffer<int>& elements) { return {elements.read().begin(), elements.read().end()}; }

/// A buffer whose newest copy is on the default device.
buffer<int> computed(const ints& values) { return buffer(values) + 0; }
}  // namespace

TEST_CASE("a buffer starts as zeros, or as a copy of a range") {
  CHECK(contents(buffer<int>(3)) == ints{0, 0, 0});
  CHECK(contents(buffer<int>(3) + 1) == ints{1, 1, 1});
  CHECK(contents(buffer<int>{3}) == ints{3});
  CHECK(contents(buffer(std::list{1, 2})) == ints{1, 2});
  CHECK(same_rows(buffer(std::vector{true, false}).read(), std::vector{true, false}));
  for (buffer<int> none : {buffer<int>(), buffer<int>(0), computed({})}) {
    CHECK(none.empty());
    CHECK(none.write().empty());
    CHECK(contents(none + 1).empty());
  }
}

TEST_CASE("a buffer copies, moves and swaps like a vector") {
  buffer<int> original = computed({1, 2, 3});
  buffer<int> copy = original, same_size(3), other_size(1);
  same_size = original;
  other_size = original;
  original += 10;
  copy.write()[0] = 7;
  CHECK(contents(copy) == ints{7, 2, 3});
  CHECK(contents(same_size) == ints{1, 2, 3});
  CHECK(contents(other_size) == ints{1, 2, 3});

  buffer<int> moved = std::move(original);
  CHECK(original.empty());  // NOLINT(bugprone-use-after-move)
  std::swap(moved, copy);
  copy = std::as_const(copy);
  CHECK(contents(moved) == ints{7, 2, 3});
  CHECK(contents(copy) == ints{11, 12, 13});
  copy = original;
  CHECK(copy.empty());
}

TEST_CASE("expressions and plans share a buffer's storage, and follow it") {
  std::optional<buffer<int>> first = computed({1, 2, 3});
  const auto expression = *first + 1;
  const auto plan = weft::from(*first).plan(weft::sum());
  first->write()[0] = 10;
  CHECK(plan.run() == 15);

  buffer<int> second{100};
  std::swap(*first, second);
  second += 1;
  CHECK(plan.run() == 18);
  const buffer<int> replacement{4, 5, 6};
  second = replacement;
  CHECK(plan.run() == 15);

  first.reset();
  second = buffer<int>();
  CHECK(plan.run() == 15);
  CHECK(contents(expression) == ints{5, 6, 7});
}

TEST_CASE("an array expression is assigned in place, or to a new length") {
  const buffer<float> x{1, 2, 3};
  buffer<float> y{10, 20, 30}, resized(1);
  const float* const address = y.read().data();
  y = 2.F * x + y;
  CHECK(same_rows(y.read(), std::vector{12.F, 24.F, 36.F}));
  CHECK(y.read().data() == address);
  resized = 2.F * x + y;
  CHECK(same_rows(resized.read(), std::vector{14.F, 28.F, 42.F}));
  CHECK_REFUSED(y = 2.F * x + buffer<float>(2), "3", "2");
  CHECK(y.read()[0] == 12);

  buffer<int> n{12, -9};
  CHECK(contents(n /= 3) == ints{4, -3});
  CHECK_REFUSED(n /= 0, "division by zero");
}

TEST_CASE("a buffer that cannot fit in memory is an error") {
  CHECK_REFUSED(buffer<double>(SIZE_MAX / 4), "out of memory", std::to_string(SIZE_MAX / 4));
}

// Sanitizers end the program at such a request.
TEST_CASE("a buffer that the system refuses is an error" * large()) {
  CHECK_REFUSED(buffer<char>(std::size_t{1} << 60), "out of memory");
}

TEST_CASE("many threads may call at once, and read one buffer") {
  const ints values(many_rows(), 3);
  on_each_thread_count([&] {
    const buffer<int> shared = computed(values);
    ints right(6);
    {
      std::vector<std::jthread> threads;
      for (int k = 0; k < std::ssize(right); ++k)
        threads.emplace_back([&, k] {
          for (int round = 0; round < 3; ++round) {
            const bool is_right = contents(shared) == values && contents(shared + k) == ints(values.size(), 3 + k) &&
                                  weft::from(shared).plan(weft::sum()).run() == 3 * std::ssize(values);
            right[to_bits(k)] += is_right ? 1 : 0;
          }
        });
    }
    CHECK(right == ints(right.size(), 3));
  });
}
