#include <weft/cpu/threads.hpp>

#include <atomic>
#include <chrono>
#include <thread>

#include "../support/harness.hpp"

using namespace tests;

TEST_CASE("the pool gives as many threads as are asked for, also more than before" * cpu_only()) {
  struct meeting {
    unsigned expected;
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    std::atomic<unsigned> arrived = 0, met = 0;
  };
  const auto attend = [](void* state) {
    meeting& all = *static_cast<meeting*>(state);
    ++all.arrived;
    while (all.arrived < all.expected && std::chrono::steady_clock::now() < all.deadline) std::this_thread::yield();
    if (all.arrived == all.expected) ++all.met;
  };
  for (const unsigned count : {3U, 7U}) {
    meeting all{count};
    weft::detail::cpu::thread_pool::instance().run(count, attend, &all);
    CHECK(all.met.load() == count);
  }
}
