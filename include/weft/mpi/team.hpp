// The ranks of a communicator, which work in steps and vote after each on whether to go on.
//
// All that can throw is in a step, so no rank leaves while others wait for it. Every vote is the same MPI call, so
// ranks that have gone different ways still meet in one, and learn of it.
#pragma once

#include <weft/mpi/communicator.hpp>
#include <weft/mpi/error.hpp>
#include <weft/mpi/signature.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <limits>
#include <new>
#include <optional>

namespace weft::detail::collective {
/// The order in which a search takes the ranks' rows. With `none`, every row counts.
enum class search : std::uint8_t { none, forward, backward };

class team {
 public:
  explicit team(MPI_Comm given) : handle_(twin_of(given)) {
    check(MPI_Comm_rank(handle_, &rank_));
    check(MPI_Comm_size(handle_, &size_));
  }

  [[nodiscard]] MPI_Comm handle() const { return handle_; }
  [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }

  /// Runs `work`, which may add to `what`. Throws on every rank if it threw on any, or if their signatures differ.
  void step(const signature& what, const auto& work) const {
    static_cast<void>(find(what, search::none, [&] { return work(), false; }));
  }

  /// As `step`, and gives the first rank on which `work` gave true. The rows of later ranks cannot fault.
  [[nodiscard]] std::optional<int> find(const signature& what, search order, const auto& work) const {
    try {
      if (!work()) order = search::none;
    } catch (const mpi::error& failure) {
      if (failure.told_ == handle_) throw;  // the others have voted already, in a step within this one
      return vote(what, search::none, failure.what());
    } catch (const row_fault& failure) {
      return vote(what, order, failure.what());
    } catch (const std::bad_alloc&) {
      return vote(what, search::none, "out of memory on the host");
    } catch (const std::exception& failure) {
      return vote(what, search::none, failure.what());
    } catch (...) {
      return vote(what, search::none, "an exception that is not a std::exception");
    }
    return vote(what, order, nullptr);
  }

  void broadcast(void* data, int bytes, int root) const { check(MPI_Bcast(data, bytes, MPI_BYTE, root, handle_)); }

 private:
  static constexpr std::int64_t nobody = std::numeric_limits<std::int64_t>::max();

  /// Messages are cut to this length, so that a rank needs no memory to take one.
  using message = char[4096];

  /// `stop` is set if a search ends on this rank, at a row that it sought or that faults.
  [[nodiscard]] std::optional<int> vote(const signature& what, search stop, const char* failure) const {
    const std::int64_t rank = rank_, turn = stop == search::backward ? size_ - 1 - rank : rank;
    std::int64_t least[] = {failure != nullptr && stop == search::none ? rank : nobody,
                            stop != search::none ? turn << 32 | rank << 1 | (failure != nullptr ? 1 : 0) : nobody,
                            what.value(), -what.value()};
    check(MPI_Allreduce(MPI_IN_PLACE, least, 4, MPI_INT64_T, MPI_MIN, handle_));

    auto [failed, stopped, lowest, highest_negated] = least;
    const std::int64_t stopper = (stopped & 0xffff'ffff) >> 1;
    if (stopped != nobody && stopped % 2 == 1) failed = std::min(failed, stopper);
    if (failed != nobody) raise_failure(static_cast<int>(failed), failure);
    if (lowest != -highest_negated) raise_difference(what.value());
    return stopped != nobody ? std::optional(static_cast<int>(stopper)) : std::nullopt;
  }

  [[noreturn]] WEFT_COLD void raise_failure(int culprit, const char* own) const {
    message text = {};
    if (rank_ == culprit) {
      const char* cause = own;
      if (constexpr std::string_view name = "weft: "; std::string_view(cause).starts_with(name)) cause += name.size();
      std::snprintf(text, sizeof(text), "weft: on rank %d: %s", culprit, cause);
    }
    broadcast(text, sizeof(text), culprit);
    if (own != nullptr) std::throw_with_nested(error_of(text, culprit));
    throw error_of(text, culprit);
  }

  [[noreturn]] WEFT_COLD void raise_difference(std::int64_t own) const {
    std::int64_t first = own;
    broadcast(&first, sizeof(first), 0);
    int culprit = own != first ? rank_ : size_;
    check(MPI_Allreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, handle_));
    message text = {};
    std::snprintf(text, sizeof(text), "weft: rank %d is not running the same query as rank 0", culprit);
    throw error_of(text, culprit);
  }

  /// Any other exception would make a step around this one vote again, alone.
  [[nodiscard]] mpi::error error_of(const char* text, int culprit) const {
    try {
      return {text, culprit, handle_};
    } catch (const std::bad_alloc&) {
      return {"", culprit, handle_};
    }
  }

  MPI_Comm handle_;
  int rank_ = 0, size_ = 0;
};
}  // namespace weft::detail::collective
