#pragma once

#include <weft/query/sum.hpp>

#include <optional>

namespace weft::detail {
/// Floats are added as doubles. A 64-bit sum of wide integers could wrap, so they are added again without their low
/// bits, and the sums together give the exact total: of up to 2^48 32-bit values, or 2^42 64-bit ones.
struct average_kind : plain_kind {
  static constexpr const char* name = "average";

  template <class T>
  static constexpr std::size_t sums = std::floating_point<T> || sizeof(T) < 4 ? 1
                                      : sizeof(T) == 4                        ? 2
                                                                              : 3;
  template <class T>
  static constexpr std::size_t dropped_bits = sizeof(T) == 4 ? 16 : 21;

  template <class T>
    requires expr::number_check<!expr::scoped_enum<T>>::passed
  using result = std::optional<double>;

  template <class T>
  static constexpr std::array<ir::value, 1 + sums<T>> lower(selection rows) {
    std::array<ir::value, 1 + sums<T>> all{
        rows.count(rows.keep), sum_of(rows, std::floating_point<T> ? ir::cast(scalar::f64, rows.chosen) : rows.chosen)};
    for (std::size_t k = 1; k < sums<T>; ++k) all[1 + k] = sum_of(rows, rows.chosen >> (k * dropped_bits<T>));
    return all;
  }

  template <class T>
  static constexpr ir::value finish(const ir::value* results) {
    const ir::value count = ir::convert(scalar::f64, results[0]), wrapped = ir::convert(scalar::f64, results[1]);
    if constexpr (sums<T> == 1) return wrapped / count;
    ir::value rough = ir::convert(scalar::f64, results[sums<T>]);
    for (std::size_t k = sums<T> - 1; k > 0; --k) {
      const ir::value above = ir::convert(scalar::u64, results[k + 1]) << dropped_bits<T>;
      const ir::value rest = ir::convert(scalar::f64, ir::convert(scalar::u64, results[k]) - above);
      rough = rough * (bits{1} << dropped_bits<T>)+rest;
    }
    return ir::select(ir::absolute(rough) < 0x1p62, wrapped, rough) / count;
  }

  template <class T, class Build>
  static std::optional<double> read(const bits* results) {
    if (results[0] == 0) return std::nullopt;
    const auto count = static_cast<double>(results[0]);
    if constexpr (std::floating_point<T>) return from_bits<double>(results[1]) / count;
    int128 total = from_bits<std::int64_t>(results[sums<T>]);
    for (std::size_t k = sums<T> - 1; k > 0; --k) {
      total *= int128{1} << dropped_bits<T>;
      total += results[k] - static_cast<bits>(total);
    }
    return static_cast<double>(total) / count;
  }
};
}  // namespace weft::detail

namespace weft {
/// The aggregate that gives the mean of the one column, or of what `selector` gives, as a `std::optional<double>` that
/// is empty for no rows.
template <class Selector = detail::only_column>
constexpr detail::aggregator<detail::average_kind, Selector> average(Selector selector = {}) {
  return {{}, std::move(selector)};
}
}  // namespace weft
