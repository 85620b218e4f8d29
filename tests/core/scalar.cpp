#include <weft/core/scalar.hpp>

#include <limits>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;

static_assert(weft::element<char> && weft::element<colour> && weft::element<char32_t> && weft::element<long long>);
static_assert(!weft::element<long double> && !weft::element<const int> && !weft::element<int*>);
static_assert(scalar_of<colour> == scalar::u8 && scalar_of<level> == scalar::i16);

TEST_CASE_TEMPLATE("a scalar type has the limits of its C++ type" * cpu_only(), T, bool, char, std::int8_t,
                   std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, long long, std::uint64_t,
                   float, double) {
  using limits = std::numeric_limits<T>;
  constexpr scalar type = scalar_of<T>;
  CHECK(size_of(type) == sizeof(T));
  CHECK(is_signed(type) == (limits::is_integer && limits::is_signed));
  CHECK(highest(type) == to_bits(limits::has_infinity ? limits::infinity() : limits::max()));
  CHECK(lowest(type) == to_bits(limits::has_infinity ? static_cast<T>(-limits::infinity()) : limits::min()));
  CHECK(std::ranges::all_of(edge_bits(type), [](bits each) { return to_bits(from_bits<T>(each)) == each; }));
}

TEST_CASE("a type holds another only if it has all of its values" * cpu_only()) {
  const auto digits = [](scalar type) {
    if (is_float(type)) return type == scalar::f32 ? 24U : 53U;
    return type == scalar::boolean ? 1 : width_of(type) - (is_signed(type) ? 1 : 0);
  };
  for (const scalar to : all_scalars)
    for (const scalar from : all_scalars) {
      const bool keeps_kind = is_float(to) || (!is_float(from) && (is_signed(to) || !is_signed(from)));
      INFO(static_cast<int>(to), " from ", static_cast<int>(from));
      CHECK(holds(to, from) == (keeps_kind && digits(to) >= digits(from)));
    }
}
