// The algorithms whose peer is a plain loop.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/loop_peers.hpp"
#include "algorithms/suite.hpp"

namespace bench {
namespace {
using work = std::function<void()>;
using floats = std::vector<float>;

/// `ours` fills `own`, and `theirs` fills `other`. Gives the ratio.
template <class T>
double compare(algorithm_suite& suite, const std::string& what, const work& ours, const std::vector<T>& own,
               const work& theirs, const std::vector<T>& other, const std::string& peer = "plain loop") {
  const auto took = suite.times({ours, theirs});
  require(own == other, what);
  suite.note(what, took[0], peer, took[1]);
  return took[1] / took[0];
}

double time_convolution(algorithm_suite& suite, int usual_side) {
  const int side = suite.length(usual_side);
  const auto convolve = weft::convolve.on(weft::device("cpu"));
  const auto image = whole_numbers<float>(side, side, 11);
  const floats down{1, 4, 6, 4, 1}, across{-1, -2, 0, 2, 1};
  floats filter, own(image.size()), other(image.size());
  for (const float a : down)
    for (const float b : across) filter.push_back(a * b);
  const weft::matrix from(image, side, side);
  const weft::matrix to(own, side, side);
  const work whole = [&] { convolve(from, weft::matrix(filter, 5, 5), to); };
  const work fixed = [&] { peers::convolve_5_by_5(image.read().data(), filter.data(), other.data(), side); };
  const work any = [&] { peers::convolve_any(image.read().data(), filter.data(), other.data(), side, 5); };
  const std::string name = "`convolve` 5 × 5 on " + std::to_string(usual_side) + "²";
  compare(suite, name + ", separable", [&] { convolve(from, down, across, to); }, own, fixed, other, "loop for 5 × 5");
  compare(suite, name, whole, own, any, other, "loop for any filter");
  return compare(suite, name, whole, own, fixed, other, "loop for 5 × 5");
}

void time_random(algorithm_suite& suite) {
  const weft::device cpu("cpu");
  constexpr std::size_t count = 65'536;
  constexpr weft::random::sequence which{.seed = 7};
  std::vector<std::uint32_t> words(count), other_words(count);
  floats own(count), other(count);
  compare(
      suite, "`random::bits`, 65,536", [&] { weft::random::bits(count, which).on(cpu).into(words); }, words,
      [&] { peers::random_bits(other_words, which.seed); }, other_words);
  compare(
      suite, "`random::uniform<float>`", [&] { weft::random::uniform<float>(count, which).on(cpu).into(own); }, own,
      [&] { peers::random_uniform(other, which.seed); }, other);
  const auto took = suite.times({[&] { weft::random::normal<float>(count, which).on(cpu).into(own); },
                                 [&] { peers::random_normal(other, which.seed); }});
  for (const floats& each : {own, other})
    require(std::abs(std::inner_product(each.begin(), each.end(), each.begin(), 0.0) / count - 1) < 0.03, "normal");
  suite.note("`random::normal<float>`", took[0], "vectorised Box–Muller", took[1]);
}

void time_indices(algorithm_suite& suite) {
  const weft::device cpu("cpu");
  constexpr int places = 16'384;
  const int count = suite.only_checks ? places : 1 << 20;
  const auto values = whole_numbers<float>(1, count, 7), x = whole_numbers<float>(1, places, 11);
  const float *const value = values.read().data(), *const element = x.read().data();
  std::vector<std::uint32_t> words(values.size()), counts(places), other_counts(places);
  peers::random_bits(words, 1);
  std::vector<int> indices(words.size());
  std::ranges::transform(words, indices.begin(), [](std::uint32_t word) { return int(word % places); });

  floats own(values.size()), other(values.size());
  compare(
      suite, "`gather`, 2²⁰ from 16,384", [&] { weft::gather.on(cpu)(x, indices, own); }, own,
      [&] { peers::gather(element, indices, other.data()); }, other, "unchecked loop");
  compare(
      suite, "`scatter`, 2²⁰ to 16,384", [&] { weft::scatter.on(cpu)(values, indices, std::span(own).first(places)); },
      own, [&] { peers::scatter(value, indices, other.data()); }, other, "unchecked loop");
  compare(
      suite, "`histogram`, 2²⁰ in 16,384", [&] { weft::histogram.on(cpu)(indices, counts); }, counts,
      [&] { peers::histogram(indices, other_counts); }, other_counts, "unchecked loop");
  for (const int length : {8, 128}) {
    std::vector<int> offsets;
    for (int offset = 0; offset <= count; offset += length) offsets.push_back(offset);
    const weft::csr_matrix a(values, indices, offsets, count / length, places);
    floats y(a.rows()), other_y(a.rows());
    compare(
        suite, "`matvec`, CSR, " + std::to_string(length) + " a row", [&] { weft::matvec.on(cpu)(a, x, y); }, y,
        [&] { peers::sparse_product(value, indices.data(), offsets.data(), element, other_y); }, other_y,
        "unchecked loop");
  }
}
}  // namespace

void time_loops(algorithm_suite& suite) {
  suite.targets.at_least("`convolve` 5 × 5 on 1024², against a loop for that size", time_convolution(suite, 1024), 2,
                         times);
  time_convolution(suite, 1000);
  time_random(suite);
  time_indices(suite);
}
}  // namespace bench
