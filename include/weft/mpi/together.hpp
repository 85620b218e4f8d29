#pragma once

#include <weft/mpi/team.hpp>

#include <concepts>
#include <optional>
#include <type_traits>

namespace weft::mpi {
/// Calls `work` on each rank and gives its result there. If it throws on any, all throw `weft::mpi::error`. Every rank
/// must call this. `work` may run queries `across` the same communicator, but must not catch their errors.
template <std::invocable Work>
auto together(Work&& work, MPI_Comm communicator = MPI_COMM_WORLD) {
  using result = std::remove_cvref_t<std::invoke_result_t<Work>>;
  const detail::collective::team ranks(communicator);
  const detail::collective::signature what("together");
  if constexpr (std::is_void_v<result>) {
    ranks.step(what, [&] { std::forward<Work>(work)(); });
  } else {
    std::optional<result> value;
    ranks.step(what, [&] { value.emplace(std::forward<Work>(work)()); });
    return *std::move(value);
  }
}
}  // namespace weft::mpi
