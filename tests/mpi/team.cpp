#include <weft/mpi/together.hpp>
#include <weft/mpi/trade.hpp>

#include <memory>
#include <thread>

#include "ranks.hpp"

using namespace tests;
using weft::mpi::together;

namespace {
void fail_on(int rank, const std::string& message = "no such file") {
  if (rank_in() == rank) throw std::out_of_range(message);
}

int leave_alone(MPI_Comm, int, void*, void*, void*, int* is_copied) {
  FAIL_CHECK("an attribute of the user's was copied");
  return *is_copied = 0;
}
}  // namespace

TEST_CASE("together gives each rank its own result, or all the error of the lowest that failed") {
  CHECK(*together([] { return std::make_unique<int>(rank_in()); }) == rank_in());
  for (int rank = 0; rank < size_of(); ++rank)
    CHECK_BLAMED(together([&] { fail_on(rank), fail_on(last_rank(), "another"); }), rank, "no such file");
  CHECK_BLAMED(together([] { rank_in() == 0 ? throw 7 : void(); }), 0, "not a std::exception");
  CHECK_BLAMED(together([] { fail_on(0, std::string(100'000, 'x')); }), 0, std::string(4000, 'x'));
}

TEST_CASE("a rank that failed can reach its own exception") {
  bool is_nested = false;
  try {
    try {
      together([] { fail_on(last_rank()); });
    } catch (const weft::error& failure) {
      std::rethrow_if_nested(failure);
    }
  } catch (const std::out_of_range&) {
    is_nested = true;
  }
  CHECK(is_nested == (rank_in() == last_rank()));
}

TEST_CASE("an error before, in or after an inner step is raised once") {
  const int culprit = last_rank();
  CHECK_BLAMED(together([&] { fail_on(culprit), together([] {}); }), culprit, "no such file");
  CHECK_BLAMED(together([&] { together([&] { fail_on(culprit); }); }), culprit, "no such file");
  CHECK_BLAMED(together([&] { together([] {}), fail_on(culprit); }), culprit, "no such file");
  const subset alone(rank_in());
  CHECK_BLAMED(together([&] { together([&] { fail_on(culprit); }, alone.ranks); }), culprit, "on rank 0: no such file");
  together([] {});
}

TEST_CASE("a communicator or a thread that MPI could not take is refused") {
  CHECK_REFUSED(together([] {}, MPI_COMM_NULL), "MPI_COMM_NULL");
  int threading = 0;
  MPI_Query_thread(&threading);
  if (threading < MPI_THREAD_SERIALIZED)
    std::thread([] { CHECK_REFUSED(together([] {}), "MPI_THREAD_SERIALIZED"); }).join();
  if (size_of() == 1) return;
  const subset side(rank_in() == 0 ? 0 : 1);
  MPI_Comm both = MPI_COMM_NULL;
  MPI_Intercomm_create(side.ranks, 0, MPI_COMM_WORLD, rank_in() == 0 ? 1 : 0, 0, &both);
  CHECK_REFUSED(together([] {}, both), "intercommunicator");
  MPI_Comm_free(&both);
}

TEST_CASE("a communicator's twin is made once and freed with it, and copies none of its attributes") {
  using weft::detail::collective::twin_of;
  int freed = 0, counting = 0, users = 0;
  const auto count = [](MPI_Comm, int, void* counter, void*) { return ++*static_cast<int*>(counter), 0; };
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, count, &counting, nullptr);
  MPI_Comm_create_keyval(leave_alone, MPI_COMM_NULL_DELETE_FN, &users, nullptr);
  {
    const subset all(0);
    MPI_Comm_set_attr(all.ranks, users, nullptr);
    MPI_Comm twin = twin_of(all.ranks);
    CHECK((twin != all.ranks && twin == twin_of(all.ranks)));
    MPI_Comm_set_attr(twin, counting, &freed);
  }
  CHECK(freed == 1);
}

TEST_CASE("parcels of many messages arrive whole, and a user's receive takes none of them") {
  namespace collective = weft::detail::collective;
  const auto parcel = [](std::size_t from, std::size_t to) {
    std::vector<std::uint64_t> words((from * 7 + to * 3 + 3) % 5 * 1500);
    std::iota(words.begin(), words.end(), from << 40 | to << 32);
    return words;
  };
  int mine = -1;
  MPI_Request pending = MPI_REQUEST_NULL;
  MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);

  const collective::team ranks(MPI_COMM_WORLD);
  collective::parcels out, expected;
  for (std::size_t other = 0; other < ranks.size(); ++other)
    out.push_back(parcel(ranks.rank(), other)), expected.push_back(parcel(other, ranks.rank()));
  const auto parcel_for = [&](std::size_t rank) { return std::span(out[rank]); };
  for (const std::size_t most : {7UL, 1500UL, 1501UL, collective::most_message_words})
    CHECK((collective::trade(ranks, parcel_for, most) == expected));

  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, (rank_in() + 1) % size_of(), 0, MPI_COMM_WORLD);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  CHECK(mine == sent);
}
