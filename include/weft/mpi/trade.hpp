// Sends any number of words from each rank to each.
#pragma once

#include <weft/mpi/team.hpp>

#include <span>
#include <vector>

namespace weft::detail::collective {
using parcels = std::vector<std::vector<bits>>;

/// MPI counts in `int`, and some libraries count a message's bytes in one too.
inline constexpr std::size_t most_message_words = std::size_t{1} << 27;

/// Gives what each rank had for this one. `parcel_for(rank)` is a span, and must not throw.
parcels trade(const team& ranks, const auto& parcel_for, std::size_t most = most_message_words) {
  const std::size_t size = ranks.size();
  std::vector<std::uint64_t> counts;
  parcels received;
  ranks.step(signature("count"), [&] {
    for (std::size_t rank = 0; rank < size; ++rank) counts.push_back(parcel_for(rank).size());
  });
  check(MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, counts.data(), 1, MPI_UINT64_T, ranks.handle()));
  ranks.step(signature("make room"), [&] {
    for (const std::uint64_t count : counts) received.emplace_back(count);
  });

  for (std::size_t distance = 0; distance < size; ++distance) {
    const std::size_t to = (ranks.rank() + distance) % size, from = (ranks.rank() + size - distance) % size;
    std::span<const bits> out = parcel_for(to);
    std::span<bits> in = received[from];
    while (!out.empty() || !in.empty()) {
      const std::size_t sent = std::min(out.size(), most), taken = std::min(in.size(), most);
      check(MPI_Sendrecv(out.data(), static_cast<int>(sent), MPI_UINT64_T,
                         sent != 0 ? static_cast<int>(to) : MPI_PROC_NULL, 0, in.data(), static_cast<int>(taken),
                         MPI_UINT64_T, taken != 0 ? static_cast<int>(from) : MPI_PROC_NULL, 0, ranks.handle(),
                         MPI_STATUS_IGNORE));
      out = out.subspan(sent), in = in.subspan(taken);
    }
  }
  return received;
}
}  // namespace weft::detail::collective
