// This file replaces the program's `operator new`, to count what each thread asks of it.
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "../support/harness.hpp"

using namespace tests;

namespace {
thread_local std::size_t bytes_allocated = 0;

std::size_t allocated_by(const std::function<void()>& action) {
  const std::size_t before = bytes_allocated;
  action();
  return bytes_allocated - before;
}
}  // namespace

// Inlined, these would look to GCC like `new` paired with `free`.
WEFT_OUTLINE void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  bytes_allocated += bytes;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
WEFT_OUTLINE void* operator new(std::size_t bytes) {
  void* const block = operator new(bytes, std::nothrow);
  return block != nullptr ? block : throw std::bad_alloc();
}
WEFT_OUTLINE void operator delete(void* block) noexcept { std::free(block); }
WEFT_OUTLINE void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
WEFT_OUTLINE void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept { std::free(block); }

TEST_CASE("a small sum allocates nothing, and a long one no more than a shorter one" * cpu_only()) {
  const std::vector<float> values(4'000'000, 1);
  float total = 0;
  const auto bytes_for = [&](std::size_t rows, float bound) {
    const std::function<void()> add_up = [&] {
      total = weft::from(std::span(values).first(rows)).where([=](auto x) { return x > bound; }).sum();
    };
    add_up();  // the settings and the threads start once
    return allocated_by(add_up);
  };
  CHECK(allocated_by([&] { total = std::vector(values).back(); }) >= values.size() * sizeof(float));
  CHECK(bytes_for(16, 0) == 0);
  CHECK(total == 16);
  on_each_thread_count([&] { CHECK(bytes_for(values.size(), 0) <= bytes_for(values.size() / 10, 0)); });
}
