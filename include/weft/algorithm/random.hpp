// Counter-based random numbers. docs/random.md defines them, and they never change.
#pragma once

#include <weft/algorithm/random_reals.hpp>
#include <weft/expr/repetition.hpp>
#include <weft/ir/rules/philox.hpp>
#include <weft/query/sources.hpp>

namespace weft::random {
/// Which numbers a source gives.
struct sequence {
  std::uint64_t seed = 0;    ///< Philox's key
  std::uint64_t stream = 0;  ///< the high half of its counter
  std::uint64_t offset = 0;  ///< the index of the first element
};
}  // namespace weft::random

namespace weft::detail::expr {
template <class T>
concept random_word = std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t>;

template <class T>
concept random_real = std::same_as<T, float> || std::same_as<T, double>;

template <random_real T>
using word_for = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <bool Valid>
constexpr void require_random_word() {
  static_assert(Valid,
                "to_uniform and to_normal make a float of a uint32_t and a double of a uint64_t; pass a word from "
                "random::bits_at or random::block.");
}

template <auto Rule, class Word>
constexpr auto real_of(const Word& word) {
  require_random_word<random_word<type_of<Word>>>();
  if constexpr (!random_word<type_of<Word>>) return expression<literal<float>>{};
  else return apply<std::conditional_t<sizeof(type_of<Word>) == 4, float, double>, Rule>(word);
}

template <class... Operands>
constexpr void require_random_place() {
  static_assert((std::integral<type_of<Operands>> && ...),
                "A random number's index, seed and stream are integers; write weft::cast or weft::bit_cast first.");
}

constexpr ir::value random_word_at(scalar type, ir::value index, ir::value seed, ir::value stream) {
  const ir::value wide[] = {cast(scalar::u64, index), cast(scalar::u64, seed), cast(scalar::u64, stream)};
  return ir::philox_word_at(type, wide[0], wide[1], wide[2]);
}

template <random_word Word>
constexpr auto random_words_of(const ir::value (&given)[3]) {
  const ir::value wide[] = {cast(scalar::u64, given[0]), cast(scalar::u64, given[1]), cast(scalar::u64, given[2])};
  const auto [words] = ir::philox_block_at(scalar_of<Word>, wide[0], wide[1], wide[2]);
  if constexpr (sizeof(Word) == 4) return std::array{words[0], words[1], words[2], words[3]};
  else return std::array{words[0], words[1]};
}

/// All the words of a block, which `final_part` takes apart.
template <random_word Word, class Index, class Seed, class Stream>
struct random_block {
  static constexpr census holds = census{.nodes = 1} + Index::holds + Seed::holds + Stream::holds;
  Index index;
  Seed seed;
  Stream stream;

  constexpr void collect(collector& out) const { index.collect(out), seed.collect(out), stream.collect(out); }
  static constexpr auto lower(lowering& state, const auto& names) {
    return random_words_of<Word>({Index::lower(state, names), Seed::lower(state, names), Stream::lower(state, names)});
  }
};

/// A word for each row. Where the rows come in order, the back ends share each block among those that it serves.
template <random_word Word>
struct random_rows {
  using type = Word;
  static constexpr census holds{.nodes = 1, .scalars = 3};
  random::sequence which;

  constexpr void collect(collector& out) const {
    for (const bits each : {which.offset, which.seed, which.stream}) *out.scalars++ = each;
  }
  static constexpr ir::value lower(lowering& state, const auto& /*names*/) {
    const ir::value offset = state.next_scalar(scalar::u64), seed = state.next_scalar(scalar::u64),
                    stream = state.next_scalar(scalar::u64);
    if (state.row.owner == nullptr) return state.into.emit(opcode::philox, scalar_of<Word>, offset, seed, stream);
    return ir::philox_word_at(scalar_of<Word>, convert(scalar::u64, state.row) + offset, seed, stream);
  }
};

template <length Length>
std::uint64_t random_length(const char* source, Length given, const random::sequence& which) {
  const std::uint64_t rows = checked_length(source, given);
  if (rows != 0 && rows - 1 > ~which.offset)
    fail(source, " was asked for ", rows, " numbers from the offset ", which.offset, ", but a stream ends after 2^64");
  return rows;
}
}  // namespace weft::detail::expr

namespace weft::random {
/// A `float` from a `uint32_t` or a `double` from a `uint64_t`, uniform on the open interval (0, 1).
template <detail::expr::operand Word>
constexpr auto to_uniform(const Word& word) {
  return detail::expr::real_of<detail::ir::math::uniform_of>(word);
}

/// A `float` from a `uint32_t` or a `double` from a `uint64_t`, normal with mean 0 and variance 1.
template <detail::expr::operand Word>
constexpr auto to_normal(const Word& word) {
  return detail::expr::real_of<detail::ir::math::normal_of>(word);
}

/// The element at `index` of `bits<Word>`, in a lambda or a kernel. Each operand converts to `uint64_t`.
template <detail::expr::random_word Word = std::uint32_t, detail::expr::operand Index, detail::expr::operand Seed,
          detail::expr::operand Stream = int>
constexpr auto bits_at(const Index& index, const Seed& seed, const Stream& stream = 0) {
  detail::expr::require_random_place<Index, Seed, Stream>();
  return detail::expr::apply<Word, detail::expr::random_word_at>(index, seed, stream);
}

/// The element at `index` of `uniform<T>`.
template <detail::expr::random_real T, detail::expr::operand Index, detail::expr::operand Seed,
          detail::expr::operand Stream = int>
constexpr auto uniform_at(const Index& index, const Seed& seed, const Stream& stream = 0) {
  return random::to_uniform(random::bits_at<detail::expr::word_for<T>>(index, seed, stream));
}

/// The element at `index` of `normal<T>`.
template <detail::expr::random_real T, detail::expr::operand Index, detail::expr::operand Seed,
          detail::expr::operand Stream = int>
constexpr auto normal_at(const Index& index, const Seed& seed, const Stream& stream = 0) {
  return random::to_normal(random::bits_at<detail::expr::word_for<T>>(index, seed, stream));
}

/// A tuple of the four elements of `bits` from `4 * number` on, or the two of `bits<uint64_t>` from `2 * number` on,
/// for the cost of one.
template <detail::expr::random_word Word = std::uint32_t, detail::expr::operand Number, detail::expr::operand Seed,
          detail::expr::operand Stream = int>
constexpr auto block(const Number& number, const Seed& seed, const Stream& stream = 0) {
  using namespace detail::expr;
  require_random_place<Number, Seed, Stream>();
  const random_block<Word, tree_of<Number>, tree_of<Seed>, tree_of<Stream>> whole{
      operand_traits<Number>::tree(number), operand_traits<Seed>::tree(seed), operand_traits<Stream>::tree(stream)};
  return [&]<std::size_t... Parts>(std::index_sequence<Parts...>) {
    if constexpr (has_recorded<std::tuple<Number, Seed, Stream>>) {
      lowering& state = *owner_among(number, seed, stream);
      const auto words = random_words_of<Word>(
          {lower_now(state, whole.index), lower_now(state, whole.seed), lower_now(state, whole.stream)});
      return std::tuple{value<Word>(state, words[Parts])...};
    } else {
      return final_state(bounded(final_part<std::remove_const_t<decltype(whole)>, Parts, Word>{whole})...);
    }
  }(std::make_index_sequence<16 / sizeof(Word)>{});
}

inline namespace WEFT_BUILD {
/// A pipeline of `length` random words, with no array behind them. Throws if the length is negative, or passes the end
/// of the stream, as the other sources do.
template <detail::expr::random_word Word = std::uint32_t, detail::length Length>
[[nodiscard]] auto bits(Length length, const sequence& which = {}) {
  return detail::source_of(detail::expr::random_rows<Word>{which},
                           detail::expr::random_length("random::bits", length, which));
}

/// A pipeline of `length` numbers that are uniform on the open interval (0, 1).
template <detail::expr::random_real T, detail::length Length>
[[nodiscard]] auto uniform(Length length, const sequence& which = {}) {
  const expression<detail::expr::random_rows<detail::expr::word_for<T>>> words{{which}};
  return detail::source_of(random::to_uniform(words).node,
                           detail::expr::random_length("random::uniform", length, which));
}

/// A pipeline of `length` numbers that are normal, with mean 0 and variance 1.
template <detail::expr::random_real T, detail::length Length>
[[nodiscard]] auto normal(Length length, const sequence& which = {}) {
  const expression<detail::expr::random_rows<detail::expr::word_for<T>>> words{{which}};
  return detail::source_of(random::to_normal(words).node, detail::expr::random_length("random::normal", length, which));
}
}  // namespace WEFT_BUILD
}  // namespace weft::random
