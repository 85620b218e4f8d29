#pragma once

#include <weft/core/error.hpp>

#include <mpi.h>

namespace weft::detail::collective {
class team;
}

namespace weft::mpi {
/// What every rank throws, with one message, when some rank has failed. On a rank that did, its own exception is nested
/// in this, for `std::rethrow_if_nested`.
class WEFT_SHARED error : public weft::error {
 public:
  /// The lowest rank that failed, or whose query is not that of rank 0.
  [[nodiscard]] int rank() const noexcept { return rank_; }

  [[nodiscard]] const char* what() const noexcept override {
    const char* const message = weft::error::what();
    return *message != 0 ? message : "weft: a rank has failed, and there is no memory for its message";
  }

 private:
  friend detail::collective::team;
  error(const char* message, int rank, MPI_Comm told) : weft::error(message), rank_(rank), told_(told) {}

  int rank_;
  MPI_Comm told_;  ///< the ranks that are all throwing this
};
}  // namespace weft::mpi
