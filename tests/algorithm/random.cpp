#include <weft/weft.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <vector>

#include "../support/spy.hpp"
#include "../support/values.hpp"
#include "plain_random.hpp"

using namespace tests;
using std::uint32_t;
using std::uint64_t;
using weft::random::sequence;
namespace plain = plain_random;

namespace {
constexpr uint64_t last = ~uint64_t{0}, wide_seed = 0x0123'4567'89ab'cdef, wide_stream = 0xfedc'ba98'7654'3210;

/// Random123's known answers for philox4x32-10, with the counter and the key put together as weft takes them.
struct known_answer {
  uint64_t block, stream, seed;
  plain::words words;
};
constexpr known_answer known_answers[] = {
    {0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
    {last, last, last, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
    {0x85a308d3'243f6a88, 0x03707344'13198a2e, 0x299f31d0'a4093822, {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};

struct samples {
  std::vector<uint32_t> narrow;
  std::vector<uint64_t> wide;
  std::vector<double> uniform;
  std::vector<float> normal;

  explicit samples(std::size_t count) : narrow(count), wide(count), uniform(count), normal(count) {}
  samples(std::size_t count, sequence which) : samples(count) {
    for (std::size_t i = 0; i < count; ++i) {
      narrow[i] = plain::word<uint32_t>(which.offset + i, which.seed, which.stream);
      wide[i] = plain::word<uint64_t>(which.offset + i, which.seed, which.stream);
      uniform[i] = plain::uniform(wide[i]);
      normal[i] = plain::normal(narrow[i]);
    }
  }
  bool operator==(const samples&) const = default;

  [[nodiscard]] auto plan(sequence which, weft::device device = weft::default_device()) {
    const std::size_t count = wide.size();
    return weft::from(weft::random::bits(count, which), weft::random::bits<uint64_t>(count, which),
                      weft::random::uniform<double>(count, which), weft::random::normal<float>(count, which))
        .on(device)
        .plan(weft::into(narrow, wide, uniform, normal));
  }
};

void check_sources(std::size_t count, sequence which, weft::device device = weft::default_device()) {
  INFO(count, " from ", which.offset);
  samples found(count);
  found.plan(which, device).run();
  CHECK(found == samples(count, which));
}

constexpr auto draw = weft::kernel<"draw">(
    [](weft::thread t, weft::arg<uint64_t> first, weft::arg<uint64_t> seed, weft::in<uint64_t> streams,
       weft::out<plain::words::value_type, 2> words) {
      const auto i = t.global_id.x;
      const auto [a, b, c, d] = weft::random::block(first + i, seed, streams[i]);
      words(i, 0) = a, words(i, 1) = b, words(i, 2) = c, words(i, 3) = d;
    },
    weft::unchecked);

std::vector<uint32_t> drawn(uint64_t first, uint64_t seed, const std::vector<uint64_t>& streams) {
  std::vector<uint32_t> words(4 * streams.size());
  draw(weft::grid(streams.size()), first, seed, streams, weft::matrix(words, streams.size(), 4));
  return words;
}

/// Rising: each end, the middle, and distances from them of every size.
template <class Word>
std::vector<Word> telling_words() {
  constexpr Word half = Word{1} << (8 * sizeof(Word) - 1);
  std::vector<Word> all;
  for (uint64_t i = 0; i < (is_simulated() ? 64 : 20'000); ++i) {
    const Word distance = (plain::word<Word>(i, 1, 0) >> 1) >> (i % (8 * sizeof(Word)));
    all.insert(all.end(), {distance, Word(~distance), Word(half + distance), Word(half - 1 - distance)});
  }
  std::ranges::sort(all);
  return all;
}

/// The relative error of `z`, from the distribution's slope.
template <class Word>
long double error_of_normal(Word word, long double z) {
  constexpr int width = 8 * sizeof(Word);
  const Word half = Word{1} << (width - 1), from_end = word < half ? word : ~word;
  const long double root = std::abs(z) / std::sqrt(2.0L);
  const long double excess = root < 0.5L ? std::erf(root) - std::ldexp((half - 1 - from_end) + 0.5L, 1 - width)
                                         : std::erfc(root) - std::ldexp(from_end + 0.5L, 1 - width);
  return std::abs(excess) / (2 / std::sqrt(std::acos(-1.0L)) * std::exp(-root * root) * root);
}

template <class Word, class T>
void check_reals(const std::vector<Word>& words, const std::vector<T>& uniform, const std::vector<T>& normal) {
  REQUIRE((words.front() == 0 && words.back() == Word(last)));
  CHECK(uniform.front() == std::numeric_limits<T>::epsilon() / 2);
  CHECK(uniform.back() == 1 - std::numeric_limits<T>::epsilon() / 2);
  std::size_t wrong = 0;
  long double worst = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (uniform[i] != plain::uniform(words[i]) || normal[i] != plain::normal(words[i]) ||
        normal[i] != -normal[words.size() - 1 - i])
      ++wrong;
    worst = std::max(worst, error_of_normal(words[i], normal[i]));
  }
  CHECK(wrong == 0);
  CHECK(normal.front() < -6);
  CHECK(worst < (sizeof(T) == 4 ? 4e-7L : 2e-15L));
}
}  // namespace

TEST_CASE("random blocks are Philox's published answers") {
  for (const known_answer& known : known_answers) {
    CHECK(plain::block(known.block, known.seed, known.stream) == known.words);
    on_each_level([&] { CHECK(std::ranges::equal(drawn(known.block, known.seed, {known.stream}), known.words)); });
  }
  samples first(4);
  first.plan({}).run();
  CHECK(std::ranges::equal(first.narrow, known_answers[0].words));
}

TEST_CASE("random sources give the documented sequence from any offset") {
  on_each_level([] {
    for (const std::size_t count : {0U, 1U, 2U, 3U, 5U, 31U, 32U, 33U, 131U})
      for (uint64_t offset = 0; offset < 4; ++offset) check_sources(count, {count, offset, offset});
    for (const uint64_t carry : {uint64_t{2} << 32, uint64_t{4} << 32})  // where block 2^32 starts, for each word
      for (uint64_t before = 0; before < 70; before += is_simulated() ? 23U : 1U)
        check_sources(70, {wide_seed, wide_stream, carry - before});
    check_sources(70, {last, last, last - 69});
    check_sources(67, {last, last, last - 66});
  });
  on_each_thread_count([] {
    for (uint64_t before = 1000; before < 1004; ++before)
      check_sources(many_rows() / 8, {wide_seed, wide_stream, (uint64_t{4} << 32) - before});
  });
}

TEST_CASE("the source of normal doubles takes the 64-bit words" * large()) {
  const sequence which{wide_seed, wide_stream, (uint64_t{2} << 32) - 19};
  std::vector<double> wanted;
  for (uint64_t i = 0; i < 41; ++i)
    wanted.push_back(plain::normal(plain::word<uint64_t>(which.offset + i, which.seed, which.stream)));
  CHECK(weft::random::normal<double>(wanted.size(), which).to_vector() == wanted);
}

TEST_CASE("each thread of a kernel may have a stream of its own") {
  const auto streams = random_values<uint64_t>(75, 5);
  const uint64_t first = (uint64_t{1} << 32) - 41;
  std::vector<uint32_t> wanted;
  for (uint64_t i = 0; i < 4 * streams.size(); ++i)
    wanted.push_back(plain::word<uint32_t>(4 * first + i, wide_seed, streams[i / 4]));
  on_each_level([&] { CHECK(drawn(first, wide_seed, streams) == wanted); });
}

TEST_CASE("uniform stays inside (0, 1), normal is accurate and symmetric, and fast_math changes neither") {
  const auto narrow = telling_words<uint32_t>();
  const auto wide = telling_words<uint64_t>();
  std::vector<float> uniform(narrow.size()), normal(narrow.size());
  std::vector<double> wide_uniform(wide.size()), wide_normal(wide.size());
  on_each_level([&] {
    weft::from(narrow, wide)
        .select([](auto a, auto b) {
          using namespace weft::random;
          return std::tuple{to_uniform(a), to_normal(a), to_uniform(b), to_normal(b)};
        })
        .with(weft::fast_math)
        .into(uniform, normal, wide_uniform, wide_normal);
    check_reals(narrow, uniform, normal);
    check_reals(wide, wide_uniform, wide_normal);
  });
}

TEST_CASE("a lambda, and a source whose rows are moved, draw from the same sequence") {
  const sequence which{wide_seed, 3, 0};
  const samples wanted(200, which);
  std::vector<uint64_t> moved(97), seconds(97);
  std::vector<float> uniform(97);
  weft::random::bits<uint64_t>(97, {wide_seed, 3, 3})
      .reverse()
      .enumerate()
      .select([=](auto i, auto word) {
        const auto [first, second] = weft::random::block<uint64_t>(i, which.seed, which.stream);
        return std::tuple{word, second, weft::random::uniform_at<float>(i, which.seed, which.stream)};
      })
      .into(moved, seconds, uniform);
  for (std::size_t i = 0; i < moved.size(); ++i) {
    CHECK(moved[i] == wanted.wide[99 - i]);
    CHECK(seconds[i] == wanted.wide[2 * i + 1]);
    CHECK(uniform[i] == plain::uniform(wanted.narrow[i]));
  }
}

TEST_CASE("random sources are the same in the interpreter, and fused in a graph") {
  const sequence which{wide_seed, wide_stream, 5};
  samples first(300), second(300);
  CHECK(weft::validate(first.plan(which)).ok());

  weft::graph graph;
  graph.add(first.plan(which));
  graph.add(second.plan({}));
  graph.run().wait();
  CHECK(first == samples(300, which));
  CHECK(second == samples(300, {}));
}

TEST_CASE("another seed builds no other kernel, and a random source streams through a small device" * drivers_only()) {
  const watched_device watched;
  check_sources(100, {}, watched.device);
  const std::size_t loads = watched.driver->loads;
  check_sources(200, {1, 2, 3}, watched.device);
  CHECK(watched.driver->loads == loads);

  watched.driver->largest_allocation = watched.driver->claimed.largest_allocation = 40'001;
  check_sources(12'001, {1, 2, 3}, watched.device);
}

TEST_CASE("a random source refuses a length that it cannot give") {
  CHECK_REFUSED(weft::random::bits(-1), "random::bits", "negative length -1");
  CHECK_REFUSED(weft::random::normal<float>(3, {.offset = last - 1}), "random::normal", "3 numbers",
                "18446744073709551614");
  CHECK_NOTHROW(static_cast<void>(weft::random::uniform<double>(0, {.offset = last})));
}
