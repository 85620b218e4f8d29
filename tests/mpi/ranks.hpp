// Every rank runs every test. None uses REQUIRE, since a rank that left a test early would strand the others.
#pragma once

#include <weft/mpi/error.hpp>

#include "../support/harness.hpp"

namespace tests {
inline int rank_in(MPI_Comm ranks = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  return rank;
}

inline int size_of(MPI_Comm ranks = MPI_COMM_WORLD) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return size;
}

inline int last_rank() { return size_of() - 1; }

inline bool is_same_on_all(std::uint64_t value) {
  std::vector<std::uint64_t> all(static_cast<std::size_t>(size_of()));
  MPI_Allgather(&value, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  return all == std::vector(all.size(), value);
}

/// The ranks that have one `colour`.
struct subset {
  explicit subset(int colour, int order = 0) { MPI_Comm_split(MPI_COMM_WORLD, colour, order, &ranks); }
  subset(const subset&) = delete;
  subset& operator=(const subset&) = delete;
  ~subset() { MPI_Comm_free(&ranks); }

  MPI_Comm ranks = MPI_COMM_NULL;
};

/// Empty if `action` throws a `weft::mpi::error` that blames `rank` and says `part`; else what happened instead.
inline std::string unless_blamed(const std::function<void()>& action, int rank, const std::string& part) {
  try {
    action();
  } catch (const weft::mpi::error& failure) {
    const std::string text = failure.what();
    return failure.rank() == rank && says(text, "rank " + std::to_string(rank)) && says(text, part) ? "" : text;
  }
  return "nothing was thrown";
}

/// While it lives, this thread's `operator new` succeeds `allowed` times, and then fails once or for good.
struct scarce_memory {
  scarce_memory(std::size_t allowed, bool stays_out);
  ~scarce_memory();
};
}  // namespace tests

#define CHECK_BLAMED(expression, rank, part) \
  CHECK(::tests::unless_blamed([&] { static_cast<void>(expression); }, rank, part) == std::string())
