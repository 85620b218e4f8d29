// What a random word becomes. docs/random.md fixes every rounding, so nothing here may change, or call a math function.
// Nor does it use `fma`, which some devices must do in software.
#pragma once

#include <weft/expr/precise.hpp>
#include <weft/ir/math/floats.hpp>

namespace weft::detail::ir::math {
/// The middle of the cell that the word's top bits choose, among 2^23 or 2^52. No step rounds.
constexpr value uniform_of(scalar type, value word) {
  const unsigned kept = fraction_width(type);
  const value from_one = reinterpret(type, (word >> (width_of(type) - kept)) | encoded(type, 1));
  return from_one - (1 - power_of_two(-1 - static_cast<int>(kept)));
}

/// The minimax ratio for 2 (erfinv(x) / x)^2 in w = -log(1 - x^2), up to the greatest w that a word gives. Its root is
/// within 2.2e-8, and 5.6e-16.
inline constexpr series<7, 15> normal_above{
    {1.5707964, 1.0044267, 0.30628109, 0.058320642, 0.00764524, 0.00067791232, 5.1022493e-5},
    {1.570796326794895, 1.1307672756000704, 0.41164578349034103, 0.10147498660802334, 0.018941307971317867,
     0.0028199281703746902, 0.0003435268369493832, 3.468019303331735e-5, 2.9177689572833285e-6, 2.0521618241129768e-7,
     1.2013572812207603e-8, 6.029514574674171e-10, 2.0111841881822876e-11, 8.845245848994006e-13,
     4.822404484791394e-15}};
inline constexpr series<6, 14> normal_below{
    {1, 0.11584078, 0.039717831, 0.0038402793, 0.00039522807, 2.5589545e-5},
    {1, 0.19627002999481263, 0.06469210424064721, 0.010606745446180017, 0.001578450264003948, 0.0001980935990125521,
     1.853170058603063e-5, 1.6465914756905666e-6, 1.0842087344687353e-7, 6.597276244465446e-9, 3.133964917022105e-10,
     1.0931444969140764e-11, 4.497449965470771e-13, 2.4128889098179166e-15}};

/// The series of log((1 + s) / (1 - s)) / s in s^2, for |s| up to 1/5.
inline constexpr series<5, 11> normal_log{
    {2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9},
    {2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21}};

constexpr value unfused_horner(value x, coefficients terms) {
  value sum = term(terms.back()).like(x);
  for (std::size_t k = terms.size() - 1; k-- > 0;) sum = sum * x + terms[k];
  return sum;
}

/// The inverse of the normal distribution, at the middle of the word's cell. Both x and 1 - x come from integers, so
/// the centre and the tails keep all their digits.
constexpr value normal_of(scalar type, value word) {
  const scalar whole = signed_type(type);
  const unsigned top = width_of(type) - 1;
  const auto fraction = [&](value count) {
    return (convert(type, count) + 0.5) * power_of_two(-static_cast<int>(top));
  };
  const value from_end = convert(whole, word) ^ (convert(whole, word) >> top);
  const value x = fraction(from_end ^ highest(whole));
  const value tail = fraction(from_end);
  const value y = encoding(tail * (x + 1));

  // y is m 2^e, with m from 3/4 to below 3/2.
  const value field = (y + (encoded(type, 1) - encoded(type, 0.75))) >> fraction_width(type);
  const value minus_e = exponent_bias(type) - field;
  const value m = reinterpret(type, y + (minus_e << fraction_width(type)));
  const value below = m - 1;
  const value s = below / (m + 1);
  const value log_m = s * unfused_horner(s * s, normal_log.of(type));
  const value w = convert(type, convert(scalar::i32, minus_e)) * 0.6931471805599453 - log_m;

  const value above = unfused_horner(w, normal_above.of(type));
  const value magnitude = x * sqrt(above / unfused_horner(w, normal_below.of(type)));
  return expr::marked_precise(type, reinterpret(type, encoding(magnitude) | (~word & sign_bit(type))));
}
}  // namespace weft::detail::ir::math
