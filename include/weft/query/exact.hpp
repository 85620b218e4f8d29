// The correctly rounded sum. Each float is cut into integers at its exponent, which are added exactly, in one group for
// each sixteen exponents. The host rounds their total once.
#pragma once

#include <weft/query/group_by.hpp>
#include <weft/query/select.hpp>
#include <weft/query/sum.hpp>

#include <limits>
#include <vector>

namespace weft::detail {
struct exact_tag {};

/// As a stage's trace, a float's bin and its three pieces. Sums of 2^40 pieces cannot wrap.
template <std::floating_point T>
struct float_pieces {
  using types = expr::type_list<std::uint8_t, std::int32_t, std::int32_t, std::int32_t>;
  static constexpr expr::census holds{};
  static constexpr scalar type = scalar_of<T>;
  static constexpr unsigned fraction_bits = std::numeric_limits<T>::digits - 1, piece_bits = 23, bin_width = 16;
  enum : std::uint8_t { plus_infinity = 128, minus_infinity, not_a_number };

  static constexpr std::array<ir::value, 4> lower(expr::lowering& /*state*/, const ir::value* columns) {
    const ir::value word = ir::to_word(columns[0]), magnitude = word & (sign_bit(type) - 1),
                    is_negative = word != magnitude;
    const ir::value scale = ir::greater(magnitude >> fraction_bits, 1) - 1, shift = scale & (bin_width - 1);
    const ir::value digits = magnitude - (scale << fraction_bits);
    const ir::value odd = ir::select(magnitude > infinity(type), unsigned{not_a_number},
                                     ir::cast(scalar::u64, is_negative) + unsigned{plus_infinity});
    std::array<ir::value, 4> all{ir::convert(scalar::u8, ir::select(magnitude < infinity(type), scale >> 4, odd))};
    for (unsigned k = 0; k < 3; ++k) {
      const ir::value moved = k == 0 ? digits << shift : digits >> (k * piece_bits - shift);
      const ir::value piece = ir::convert(scalar::i32, moved & ((1U << piece_bits) - 1));
      all[1 + k] = ir::select(is_negative, -piece, piece);
    }
    return all;
  }

  static T total(const std::vector<std::tuple<std::uint8_t, std::int64_t, std::int64_t, std::int64_t>>& bins) {
    std::vector<int128> places(plus_infinity * bin_width + 3 * piece_bits + 64);  // in units of the least subnormal
    unsigned odd = 0;
    for (const auto& [bin, low, middle, high] : bins) {
      if (bin >= plus_infinity) odd |= bin - plus_infinity + 1U;
      for (unsigned place = bin * bin_width; const std::int64_t piece : {low, middle, high})
        if (bin < plus_infinity) places[std::exchange(place, place + piece_bits)] += piece;
    }
    if (odd == 3) return std::numeric_limits<T>::quiet_NaN();
    const bool is_negative = odd != 0 ? odd == 2 : carry_through(places);
    if (is_negative) {
      for (int128& each : places) each = -each;
      carry_through(places);
    }
    return from_bits<T>((odd != 0 ? infinity(type) : rounded(places)) | (is_negative ? sign_bit(type) : 0));
  }

 private:
  /// Leaves one bit of the two's complement in each place, and tells whether the number is negative.
  static bool carry_through(std::vector<int128>& places) {
    int128 carry = 0;
    for (int128& each : places) carry += each, each = carry & 1, carry >>= 1;
    return carry < 0;
  }

  /// The encoding of the nearest float; ties go to even.
  static bits rounded(const std::vector<int128>& places) {
    std::size_t low = places.size() - fraction_bits - 1;
    while (low > 0 && places[low + fraction_bits] == 0) --low;
    bits digits = 0;
    for (std::size_t k = fraction_bits + 1; k-- > 0;) digits = 2 * digits + static_cast<bits>(places[low + k]);
    const bool is_past_half = low > 1 && std::find(places.data(), &places[low - 1], 1) != &places[low - 1];
    if (low > 0 && places[low - 1] != 0 && (is_past_half || digits % 2 == 1)) ++digits;
    return std::min<bits>((std::min<bits>(low, infinity(type) >> fraction_bits) << fraction_bits) + digits,
                          infinity(type));
  }
};

template <std::size_t Index>
struct column_at {
  constexpr auto operator()(auto... columns) const { return std::get<Index>(std::tuple{columns...}); }
};

/// `widen` makes of the pipeline of the pieces whatever is to group them.
template <class Options, class Recipe>
auto exact_sum(const query<Recipe>& values, const auto& widen) {
  using pieces = float_pieces<typename Recipe::columns::first>;
  const auto bins =
      widen(as_pipeline_with<Options>(extended<select_recipe<Recipe, pieces>, expr::census{}>(values, {})))
          .group_by(column_at<0>{});
  return pieces::total(
      bins.aggregate(weft::sum(column_at<1>{}), weft::sum(column_at<2>{}), weft::sum(column_at<3>{})).to_vector());
}

template <class Options, class Recipe>
auto exact_sum(const query<Recipe>& values) {
  return exact_sum<Options>(values, [](auto rows) { return rows; });
}
}  // namespace weft::detail

namespace weft {
/// Makes a pipeline's `sum` correctly rounded, so that it has the same bits on every device.
inline constexpr detail::exact_tag exact;

/// Explains that an exact sum is only a terminal.
template <class Selector = detail::only_column>
constexpr auto sum(detail::exact_tag /*exact*/, Selector selector = {}) {
  static_assert(detail::never<Selector>, "An exact sum is a terminal, not an aggregate; write rows.sum(weft::exact).");
  return sum(std::move(selector));
}
}  // namespace weft
