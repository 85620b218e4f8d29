// What the immediates of a vectorized table say.
#pragma once

#include <weft/ir/table.hpp>

namespace weft::detail::cpu {
/// Where the lanes of a place are.
enum class spread : std::uint8_t {
  single,     ///< all at its address; for a fetch, the set of lanes is then a condition
  run,        ///< side by side from its address
  strided,    ///< at its indices, which are not side by side
  scattered,  ///< at its indices
};

struct access {
  std::uint32_t stride = 0;
  spread lanes = spread::scattered;
  bool is_global = false;  ///< other groups can reach it
  bool leads = false;      ///< at `global_id.x`, so that the next step takes what follows

  [[nodiscard]] constexpr bits immediate() const {
    return stride | static_cast<bits>(lanes) << 32 | to_bits(is_global) << 34 | to_bits(leads) << 35;
  }
  static constexpr access of(const ir::instruction& place) {
    const bits all = place.immediate;
    return {static_cast<std::uint32_t>(all), static_cast<spread>(all >> 32 & 3), (all >> 34 & 1) != 0,
            (all >> 35 & 1) != 0};
  }
};

/// The immediate of a branch that only a fault takes.
inline constexpr bits rarely = 1;

/// Added to the cause of a `require` whose index is the ramp from its operand.
inline constexpr bits from_ramp = bits{1} << 32;
}  // namespace weft::detail::cpu
