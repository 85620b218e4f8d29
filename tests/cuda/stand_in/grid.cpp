// Runs a grid: one block at a time, its threads as fibers. No kernel can rely on the order of either.
#include "grid.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>
#include <numeric>
#include <random>
#include <span>
#include <string>

#include "fiber.hpp"

extern "C" {
stand_in::coordinates threadIdx, blockIdx, blockDim, gridDim;  // NOLINT(readability-identifier-naming): CUDA's names
alignas(16) std::array<std::byte, stand_in::most_shared_bytes> stand_in_dynamic_shared;
}

namespace stand_in {
namespace {
using weft::detail::concat;

enum class state { ready, at_warp_call, at_barrier, finished };

struct thread {
  fiber context;
  std::span<std::byte> stack;
  state now = state::finished;
  coordinates index{};
  int place = 0;  ///< in the source, of the call that it waits at
  warp_call call = warp_call::wait;
  unsigned source = 0;  ///< the lane that its shuffle reads
  unsigned long long given = 0, received = 0;
};

std::array<thread, largest_block> threads;
fiber scheduler;
const grid* running = nullptr;
thread* current = nullptr;
fault* outcome = nullptr;
std::minstd_rand chance;      // NOLINT(cert-msc32-c,cert-msc51-cpp,cert-err58-cpp): a failure should repeat
long long ticks = 1LL << 40;  // starts past 32 bits, so that a truncation shows

coordinates position_in(coordinates size, std::size_t index) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

std::string text_of(coordinates index, coordinates size) {
  return size.y == 1 && size.z == 1 ? concat(index.x) : concat("(", index.x, ", ", index.y, ", ", index.z, ")");
}

region between(const char* begin, const char* end) { return {begin, static_cast<std::size_t>(end - begin)}; }
region own_stack() { return {current->stack.data(), current->stack.size()}; }
region dynamic_shared() { return {stand_in_dynamic_shared.data(), running->shared_bytes}; }

/// With an unreadable page below. The tops are staggered, or they would all compete for one set of the cache.
std::span<std::byte> make_stack(std::size_t index) {
  constexpr std::size_t size = 512 << 10;  // CUDA's limit on a thread's local memory
  constexpr std::size_t stagger = 320;     // five cache lines
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED || mprotect(start, static_cast<std::size_t>(getpagesize()), PROT_NONE) != 0)
    throw std::bad_alloc();
  return {static_cast<std::byte*>(start), size - index % warp_size * stagger};
}

/// No other thread can run before this one waits or ends. A resident kernel polls so for most of its time.
bool is_alone = false;

void suspend(state reason) {
  current->now = reason;
  is_alone = false;
  switch_fiber(current->context, scheduler);
}

void yield() {
  if (!is_alone) suspend(state::ready);
}

void thread_main() {
  running->kernel->run(running->arguments.data());
  suspend(state::finished);
}

/// Returns false, for its caller to pass on.
bool report(cudaError_t code, const char* cause) {
  *outcome = {code, concat(cause, " in kernel ", running->kernel->name, ", block ", text_of(blockIdx, gridDim),
                           ", thread ", text_of(threadIdx, blockDim))};
  return false;
}

/// Ends the running thread, which is never resumed.
void stop(cudaError_t code, const char* cause) {
  report(code, cause);
  suspend(state::finished);
}

void check_access(const void* address, std::size_t bytes) {
  const kernel_description& kernel = *running->kernel;
  const auto holds = [&](const region& place) { return place.holds(address, bytes); };
  if (holds(own_stack()) || holds(between(kernel.image_begin, kernel.image_end)) || holds(dynamic_shared())) return;
  for (const region& array : running->arrays) {
    if (holds(array)) return;
  }
  stop(cudaErrorIllegalAddress, "an access outside the arrays");
}

/// Where another thread could have come between two accesses, sometimes lets it. So a compare-exchange can fail, and a
/// thread that polls for another of its block does not wait for ever.
void sometimes_yield() {
  constexpr unsigned one_in = 8;  // rare enough that retries do not multiply
  if (chance() % one_in == 0) yield();
}

/// Completes the call that the threads of `warp` wait at. False if they disagree.
bool meet(std::span<thread> warp, const thread& first) {
  unsigned votes = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    const thread& each = warp[lane];
    if (each.now == state::finished) continue;
    if (each.now != state::at_warp_call || each.call != first.call || each.place != first.place) return false;
    if (each.given != 0) votes |= 1U << lane;
  }
  for (thread& each : warp) {
    if (each.call != warp_call::shuffle) each.received = votes;
    else if (each.source < warp.size() && warp[each.source].now != state::finished)
      each.received = warp[each.source].given;
    else std::memset(&each.received, garbage, sizeof each.received);  // undefined, but no fault
  }
  for (thread& each : warp) {
    if (each.now != state::finished) each.now = state::ready;
  }
  return true;
}

bool is_ready(const thread& each) { return each.now == state::ready; }

/// Until one of its threads yields, or each is finished or at a barrier. False after a fault.
bool run_warp(std::span<thread> warp) {
  while (true) {
    const bool backwards = chance() % 2 == 0;
    for (std::size_t turn = 0; turn < warp.size(); ++turn) {
      current = &warp[backwards ? warp.size() - 1 - turn : turn];
      if (!is_ready(*current)) continue;
      threadIdx = current->index;
      switch_fiber(scheduler, current->context);
      if (outcome->code != cudaSuccess) return false;
    }
    if (std::ranges::any_of(warp, is_ready)) return true;
    const auto waiting = std::ranges::find(warp, state::at_warp_call, &thread::now);
    if (waiting == warp.end()) return true;
    if (!meet(warp, *waiting)) return report(cudaErrorLaunchFailure, "a divergent shuffle, ballot or warp barrier");
  }
}

bool run_block(std::span<thread> block, std::span<std::size_t> warps) {
  std::fill(running->kernel->shared_begin, running->kernel->shared_end, static_cast<char>(garbage));
  std::memset(stand_in_dynamic_shared.data(), garbage, running->shared_bytes);
  for (thread& each : block) each.context.prepare(each.stack, thread_main);
  do {
    for (thread& each : block) each.now = state::ready;
    while (const auto ready = std::ranges::count_if(block, is_ready)) {
      is_alone = ready == 1;
      std::shuffle(warps.begin(), warps.end(), chance);
      for (const std::size_t warp : warps) {
        const auto rest = block.subspan(warp * warp_size);
        if (!run_warp(rest.first(std::min<std::size_t>(rest.size(), warp_size)))) return false;
      }
    }
    const auto agrees = [&](const thread& each) {
      return each.now == block[0].now && (each.now == state::finished || each.place == block[0].place);
    };
    if (!std::all_of(block.begin(), block.end(), agrees)) return report(cudaErrorLaunchFailure, "a divergent barrier");
  } while (block[0].now != state::finished);
  return true;
}
}  // namespace

fault run(const grid& work) {
  const weft::detail::ieee_mode mode;  // a GPU does not inherit the host's
  fault result;
  running = &work;
  outcome = &result;
  gridDim = work.blocks;
  blockDim = work.threads;
  const auto block = std::span(threads).first(volume_of(work.threads));
  for (std::size_t index = 0; index < block.size(); ++index) {
    if (block[index].stack.empty()) block[index].stack = make_stack(index);
    block[index].index = position_in(work.threads, index);
  }

  std::vector<std::size_t> blocks(volume_of(work.blocks)), warps((block.size() + warp_size - 1) / warp_size);
  std::iota(blocks.begin(), blocks.end(), std::size_t{0});
  std::iota(warps.begin(), warps.end(), std::size_t{0});
  std::shuffle(blocks.begin(), blocks.end(), chance);
  for (const std::size_t index : blocks) {
    blockIdx = position_in(work.blocks, index);
    if (!run_block(block, warps)) break;
  }
  running = nullptr;
  outcome = nullptr;
  return result;
}

// What kernels call.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for the wrapped hooks of the sanitizers
extern "C" {
void stand_in_barrier(int place) {
  current->place = place;
  suspend(state::at_barrier);
}

unsigned long long stand_in_meet(warp_call call, int line, unsigned mask, unsigned long long value, int lane,
                                 int width) {
  if (mask != ~0U) stop(cudaErrorNotSupported, "a mask for a part of a warp, which the stand-in lacks,");
  const auto part = static_cast<unsigned>(width), own = static_cast<unsigned>(current - threads.data()) % warp_size;
  if (!std::has_single_bit(part) || part > warp_size) stop(cudaErrorLaunchFailure, "a shuffle of a bad width");
  current->call = call;
  current->place = line;
  current->given = value;
  current->source = own / part * part + static_cast<unsigned>(lane) % part;
  suspend(state::at_warp_call);
  return current->received;
}

bool stand_in_begin_atomic(const void* address) {
  if (own_stack().holds(address, 1)) stop(cudaErrorInvalidAddressSpace, "an atomic on a local variable");
  sometimes_yield();
  const kernel_description& kernel = *running->kernel;
  return dynamic_shared().holds(address, 1) || between(kernel.shared_begin, kernel.shared_end).holds(address, 1);
}

long long stand_in_clock() { return ++ticks; }

void stand_in_sleep(unsigned nanoseconds) {
  ticks += nanoseconds;
  yield();
}

#define STAND_IN_CHECK(size)                                                           \
  void __wrap___tsan_read##size(const void* address) { check_access(address, size); }  \
  void __wrap___tsan_write##size(const void* address) { check_access(address, size); } \
  void __wrap___tsan_volatile_read##size(const void* address) {                        \
    check_access(address, size);                                                       \
    sometimes_yield();                                                                 \
  }                                                                                    \
  void __wrap___tsan_volatile_write##size(const void* address) {                       \
    check_access(address, size);                                                       \
    sometimes_yield();                                                                 \
  }
STAND_IN_CHECK(1)
STAND_IN_CHECK(2)
STAND_IN_CHECK(4)
STAND_IN_CHECK(8)
STAND_IN_CHECK(16)
void __wrap___tsan_read_range(const void* address, std::size_t size) { check_access(address, size); }
void __wrap___tsan_write_range(const void* address, std::size_t size) { check_access(address, size); }
void __wrap___tsan_init() {}
void __wrap___ubsan_handle_type_mismatch_v1() { stop(cudaErrorMisalignedAddress, "a misaligned access"); }
void __wrap___ubsan_handle_out_of_bounds() {
  stop(cudaErrorIllegalAddress, "an index outside a shared or local array");
}
}
// NOLINTEND(bugprone-reserved-identifier)
}  // namespace stand_in
