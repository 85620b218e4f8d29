#include "support/jobs.hpp"

using namespace tests;

TEST_CASE("a slice is a handle to some of a buffer, and keeps it alive") {
  int_slice middle;
  CHECK(middle.read().empty());
  {
    weft::buffer<int> whole{1, 2, 3, 4, 5};
    middle = whole.slice(1, 3);
    middle.slice(1, 2).write()[1] = 40;
    CHECK(whole.read()[3] == 40);
    static_assert(std::same_as<decltype(std::as_const(whole).slice(0, 1)), weft::buffer_slice<const int>>);
    CHECK(whole.slice(5, 0).empty());
    CHECK_REFUSED(whole.slice(3, 3), "3 elements from 3", "in 5");
    CHECK_REFUSED(whole.slice(2, SIZE_MAX), "does not fit");
    CHECK_REFUSED(middle.slice(4, 0), "in 3");
  }
  CHECK(values_of(middle) == std::vector{2, 3, 40});
}

TEST_CASE("work on a slice leaves the rest of its buffer as it was, at any offset") {
  const weft::param<int> factor(-1);
  for (const std::size_t offset : {0U, 1U, 3U, 32U, 1024U})
    for (const bool starts_on_host : {true, false}) {
      INFO("offset ", offset);
      constexpr std::size_t size = 70;
      const int_slice whole = numbers(3000), from = whole.slice(offset, size), to = whole.slice(offset + 1024, size);
      if (!starts_on_host) twice_plus(weft::grid(1), whole, 0);
      std::vector<int> expected = values_of(numbers(3000));
      const auto first = static_cast<int>(offset);

      scaled(from, factor, to).run();
      std::fill_n(&expected[offset + 1024], size, -first);
      twice_plus(weft::grid(size), to, 1);
      std::fill_n(&expected[offset + 1024], size, 1 - 2 * first);
      CHECK(std::get<1>(quotients(1, to).run()) == 1 - 2 * first);
      rotate(weft::grid(size), from, whole.slice(offset + 128, size), size);
      std::rotate_copy(&expected[offset], &expected[offset + 1], &expected[offset + size], &expected[offset + 128]);
      CHECK(odd_ones(from, whole.slice(offset + 256, size)).run() == size / 2);
      std::copy_if(&expected[offset], &expected[offset + size], &expected[offset + 256],
                   [](int x) { return x % 2 == 1; });
      weft::from(to).inclusive_scan(0, [](auto a, auto b) { return a + b; }).into(whole.slice(offset + 512, size));
      std::partial_sum(&expected[offset + 1024], &expected[offset + 1024 + size], &expected[offset + 512]);
      CHECK(values_of(whole) == expected);

      CHECK_REFUSED(twice_plus(weft::grid(size + 1), to, 0), "index 70", "size 70");
      CHECK_REFUSED(scaled(from, factor, whole.slice(offset + 1, size)).run(), "overlaps");
      CHECK(whole.read()[offset + 1024 + size] == first + 1024 + 70);
    }
}

TEST_CASE("repeated work asks its device for no memory, and a limit refuses what is over it") {
  const weft::device device = weft::default_device();
  const auto work = [] { return odd_ones(numbers(5000), numbers(5000)).run(); };
  work();
  const weft::memory_statistics before = device.statistics();
  for (int run = 0; run < 3; ++run) CHECK(work() == 2500);
  CHECK(device.statistics().allocations == before.allocations);
  CHECK(device.statistics().reuses > before.reuses);

  device.limit_memory(before.bytes_in_use + 100);
  CHECK(device.statistics().idle_bytes <= 100);
  CHECK_REFUSED(twice_plus(weft::grid(5000), numbers(5000), 0), "out of memory", "20000 bytes", "limit");
  device.limit_memory(SIZE_MAX);
  CHECK(work() == 2500);
  device.trim();
  CHECK(device.statistics().idle_bytes == 0);
}
