// This file replaces the program's `operator new`, so that it can be made to fail.
#define DOCTEST_CONFIG_IMPLEMENT
#include <weft/mpi/together.hpp>

#include <cstdlib>
#include <iostream>
#include <new>

#include "ranks.hpp"

namespace {
constexpr std::size_t plenty = ~std::size_t{0};
thread_local std::size_t allocations_left = plenty;
thread_local bool is_out_for_good = false;

bool is_refused(const char* reason) {
  const std::string instead = tests::unless_refused([] { weft::mpi::together([] {}); }, {reason});
  if (!instead.empty()) std::cerr << instead << '\n';
  return instead.empty();
}

int run_tests(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    static_cast<void>(weft::default_device());
  } catch (const weft::error& failure) {
    std::cerr << failure.what() << '\n';
    return tests::says(failure.what(), "weft: WEFT_DEVICE") ? skipped : 1;
  }
  doctest::Context context(argc, argv);
  context.setOption("minimal", tests::rank_in() != 0);
  return context.run();
}
}  // namespace

tests::scarce_memory::scarce_memory(std::size_t allowed, bool stays_out) {
  allocations_left = allowed;
  is_out_for_good = stays_out;
}
tests::scarce_memory::~scarce_memory() { allocations_left = plenty; }

// Inlined, these would look to GCC like `new` paired with `free`.
WEFT_OUTLINE void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if ((allocations_left == 0 && is_out_for_good) || allocations_left-- == 0) return nullptr;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
WEFT_OUTLINE void* operator new(std::size_t bytes) {
  void* const block = operator new(bytes, std::nothrow);
  return block != nullptr ? block : throw std::bad_alloc();
}
WEFT_OUTLINE void operator delete(void* block) noexcept { std::free(block); }
WEFT_OUTLINE void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
WEFT_OUTLINE void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept { std::free(block); }

int main(int argc, char** argv) {
  if (!is_refused("not initialized")) return 1;
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const int status = run_tests(argc, argv);
  MPI_Finalize();
  return is_refused("finalized") ? status : 1;
}
