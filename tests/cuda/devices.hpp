#pragma once

#include <doctest/doctest.h>
#include <weft/cuda/discover.hpp>

#include "stand_in/controls.hpp"

namespace cuda_tests {
inline const weft::detail::discovery& found() {
  static const auto* const devices = new weft::detail::discovery(weft::detail::cuda::discover());
  return *devices;
}

/// Says that the test is skipped, if not.
inline bool is_stand_in() {
  const bool answer = !found().drivers.empty() && found().drivers[0]->facts().description.starts_with("Stand-in");
  if (!answer) MESSAGE("skipped: it needs the stand-in CUDA runtime on LD_LIBRARY_PATH");
  return answer;
}

inline std::size_t set_capacity(std::size_t bytes) {
  return weft::detail::cuda::cudart().library.find<decltype(stand_in_set_capacity)>("stand_in_set_capacity")(bytes);
}

inline std::size_t used_bytes() {
  return weft::detail::cuda::cudart().library.find<decltype(stand_in_used_bytes)>("stand_in_used_bytes")();
}

inline stand_in_graph_counts count_graphs() {
  return weft::detail::cuda::cudart().library.find<decltype(stand_in_count_graphs)>("stand_in_count_graphs")();
}

inline void recover() { weft::detail::cuda::cudart().library.find<decltype(stand_in_recover)>("stand_in_recover")(); }
}  // namespace cuda_tests
