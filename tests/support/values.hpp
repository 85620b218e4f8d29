// Inputs: the values at the edges of each type, seeded random ones, and memory that ends at an unreadable page.
#pragma once

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>
#include <weft/core/scalar.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "harness.hpp"

namespace tests {
using weft::detail::bits;
using weft::detail::from_bits;
using weft::detail::scalar;
using weft::detail::scalar_of;
using weft::detail::to_bits;

inline constexpr scalar all_scalars[] = {scalar::boolean, scalar::i8,  scalar::u8,  scalar::i16,
                                         scalar::u16,     scalar::i32, scalar::u32, scalar::i64,
                                         scalar::u64,     scalar::f32, scalar::f64};

enum class colour : std::uint8_t { red, green, blue = 200 };
enum level : std::int16_t { cellar = -3, ground = 0, roof = 300 };

/// SplitMix64. Unlike the standard distributions it is the same everywhere, and works during compilation.
class dice {
 public:
  constexpr explicit dice(bits seed) : state_(seed) {}

  constexpr bits roll() {
    bits mixed = state_ += 0x9e37'79b9'7f4a'7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58'476d'1ce4'e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d0'49bb'1331'11eb;
    return mixed ^ mixed >> 31;
  }
  constexpr std::size_t below(std::size_t limit) { return roll() % limit; }

 private:
  bits state_;
};

template <std::floating_point T>
std::vector<bits> float_edges() {
  using limits = std::numeric_limits<T>;
  std::vector<T> magnitudes{0,
                            limits::denorm_min(),
                            limits::min(),
                            limits::max(),
                            T(0.1),
                            T(1.5),
                            T(2.5),
                            T(0x1p23) - T(0.5),
                            limits::infinity(),
                            limits::quiet_NaN(),
                            T(1e-40),
                            T(129),
                            T(0x1p52) - T(0.5)};
  for (const int exponent : {-1, 0, 7, 8, 15, 16, 24, 31, 32, 63, 64}) {
    magnitudes.push_back(std::ldexp(T{1}, exponent));
    magnitudes.push_back(std::nextafter(magnitudes.back(), T{0}));
  }
  std::vector<bits> all;
  for (const T each : magnitudes) all.insert(all.end(), {to_bits(each), to_bits(-each)});
  return all;
}

/// The values on which an operation on `type`, or a conversion from it, is most likely to go wrong.
inline std::vector<bits> edge_bits(scalar type) {
  if (is_float(type)) return type == scalar::f32 ? float_edges<float>() : float_edges<double>();
  std::vector<bits> all{0, 1, 2, 7, 31, 33, 64, 100, 0x0100'0001};
  // Just past a tie, these become the wrong float if they pass through a double, as they do in Oclgrind itself.
  static const bits past = is_oclgrind() ? 0x1001 : 1;
  all.insert(all.end(), {0x4000'0040'0000'0000 + past, 0x8000'0080'0000'0000 + past});
  for (const int power : {7, 8, 15, 16, 31, 32, 63}) all.insert(all.end(), {(bits{1} << power) - 1, bits{1} << power});
  for (std::size_t i = all.size(); i-- > 0;) all.push_back(0 - all[i]);
  for (bits& each : all) each = wrap(type, each);
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

template <class T>
std::vector<T> edges() {
  std::vector<T> values;
  for (const bits each : edge_bits(scalar_of<T>)) values.push_back(from_bits<T>(each));
  return values;
}

/// Two columns that pair each of `left` with each of `right`.
template <class A, class B>
std::pair<std::vector<A>, std::vector<B>> crossed(const std::vector<A>& left, const std::vector<B>& right) {
  std::pair<std::vector<A>, std::vector<B>> columns;
  for (const A a : left)
    for (const B b : right) {
      columns.first.push_back(a);
      columns.second.push_back(b);
    }
  return columns;
}

/// Integers from the whole of their range, or floats from -1 to 1.
template <class T>
std::vector<T> random_values(std::size_t count, bits seed) {
  dice source(seed);
  std::vector<T> values(count);
  for (T& each : values) {
    if constexpr (std::floating_point<T>) each = static_cast<T>(from_bits<std::int64_t>(source.roll())) * T(0x1p-63);
    else each = from_bits<T>(source.roll());
  }
  return values;
}

/// Room for `capacity` elements or more, between two pages that cannot be touched.
template <class T>
class fenced {
 public:
  explicit fenced(std::size_t capacity) : bytes_((capacity * sizeof(T) / page_ + 1) * page_) {
    void* const block = mmap(nullptr, bytes_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(block != MAP_FAILED);
    start_ = static_cast<char*>(block) + page_;
    REQUIRE(mprotect(start_, bytes_, PROT_READ | PROT_WRITE) == 0);
  }
  fenced(const fenced&) = delete;
  fenced& operator=(const fenced&) = delete;
  ~fenced() { munmap(start_ - page_, bytes_ + 2 * page_); }

  [[nodiscard]] std::span<T> all() const { return {reinterpret_cast<T*>(start_), bytes_ / sizeof(T)}; }

 private:
  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t bytes_;
  char* start_ = nullptr;
};

/// Whether two values have the same bits, or are both NaN, whose sign and payload are unspecified.
constexpr bool same_bits(scalar type, bits a, bits b) {
  const auto is_nan = [=](bits value) { return is_float(type) && (value & ~sign_bit(type)) > infinity(type); };
  return a == b || (is_nan(a) && is_nan(b));
}

template <weft::element T>
constexpr bool same(T a, T b) {
  return same_bits(scalar_of<T>, to_bits(a), to_bits(b));
}

/// Whether two ranges hold the same values, as `same` has it.
bool same_rows(const auto& a, const auto& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](auto x, auto y) { return same(x, y); });
}
}  // namespace tests
