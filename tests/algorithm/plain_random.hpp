// docs/random.md in plain C++. It shares nothing with the library.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

namespace tests::plain_random {
using words = std::array<std::uint32_t, 4>;

inline words philox(words c, std::uint32_t k0, std::uint32_t k1) {
  for (int round = 0; round < 10; ++round, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
    const std::uint64_t p = std::uint64_t{0xD2511F53} * c[0], q = std::uint64_t{0xCD9E8D57} * c[2];
    c = {std::uint32_t(q >> 32) ^ c[1] ^ k0, std::uint32_t(q), std::uint32_t(p >> 32) ^ c[3] ^ k1, std::uint32_t(p)};
  }
  return c;
}

inline words block(std::uint64_t number, std::uint64_t seed, std::uint64_t stream) {
  const auto low = [](std::uint64_t x) { return std::uint32_t(x); };
  return philox({low(number), low(number >> 32), low(stream), low(stream >> 32)}, low(seed), low(seed >> 32));
}

template <class Word>
Word word(std::uint64_t i, std::uint64_t seed, std::uint64_t stream) {
  if constexpr (sizeof(Word) == 4) {
    return block(i / 4, seed, stream)[i % 4];
  } else {
    const words all = block(i / 2, seed, stream);
    return Word{all[i % 2 * 2 + 1]} << 32 | all[i % 2 * 2];
  }
}

template <class Word>
using real = std::conditional_t<sizeof(Word) == 4, float, double>;

template <class Word, class T = real<Word>>
T uniform(Word b) {
  constexpr int kept = std::numeric_limits<T>::digits - 1;
  return std::ldexp(T(b >> (std::numeric_limits<Word>::digits - kept)) + T(0.5), -kept);
}

/// Keeps the compiler from fusing the product with a sum.
template <class T>
T times(T a, T b) {
  const volatile T product = a * b;
  return product;
}

template <class T>
T horner(const std::vector<double>& terms, T x) {
  T sum = 0;
  for (std::size_t k = terms.size(); k-- > 0;) sum = times(sum, x) + T(terms[k]);
  return sum;
}

template <class Word, class T = real<Word>>
T normal(Word b) {
  using list = std::vector<double>;
  constexpr bool narrow = sizeof(Word) == 4;
  const list p = narrow
                     ? list{1.5707964, 1.0044267, 0.30628109, 0.058320642, 0.00764524, 0.00067791232, 5.1022493e-5}
                     : list{1.570796326794895,      1.1307672756000704,    0.41164578349034103,   0.10147498660802334,
                            0.018941307971317867,   0.0028199281703746902, 0.0003435268369493832, 3.468019303331735e-5,
                            2.9177689572833285e-6,  2.0521618241129768e-7, 1.2013572812207603e-8, 6.029514574674171e-10,
                            2.0111841881822876e-11, 8.845245848994006e-13, 4.822404484791394e-15};
  const list q = narrow
                     ? list{1, 0.11584078, 0.039717831, 0.0038402793, 0.00039522807, 2.5589545e-5}
                     : list{1.0000000000000000,    0.19627002999481263,   0.06469210424064721,   0.010606745446180017,
                            0.001578450264003948,  0.0001980935990125521, 1.853170058603063e-5,  1.6465914756905666e-6,
                            1.0842087344687353e-7, 6.597276244465446e-9,  3.133964917022105e-10, 1.0931444969140764e-11,
                            4.497449965470771e-13, 2.4128889098179166e-15};
  list l;
  for (int k = 0; k < (narrow ? 5 : 11); ++k) l.push_back(2.0 / (2 * k + 1));

  constexpr int n = std::numeric_limits<Word>::digits;
  constexpr Word half = Word{1} << (n - 1);
  const Word d = b < half ? b : ~b;
  const T t = std::ldexp(T(d) + T(0.5), 1 - n), x = std::ldexp(T(half - 1 - d) + T(0.5), 1 - n);
  int e = 0;
  T m = std::frexp(t * (x + 1), &e);
  if (m < T(0.75)) m *= 2, --e;
  const T s = (m - 1) / (m + 1);
  const T w = times(T(-e), T(0.6931471805599453)) - times(s, horner(l, s * s));
  const T z = x * std::sqrt(horner(p, w) / horner(q, w));
  return b < half ? -z : z;
}
}  // namespace tests::plain_random
