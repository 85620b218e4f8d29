// The groups of one range of rows. While their keys are close, a key indexes the states; after that it is hashed.
#pragma once

#include <weft/host/key_hints.hpp>
#include <weft/host/monoid.hpp>
#include <weft/host/sort.hpp>
#include <weft/host/stream.hpp>

#include <optional>

namespace weft::detail::host::inline WEFT_BUILD {
class group_table {
 public:
  /// The states of more would leave the second-level cache.
  static constexpr std::size_t most_groups = 1 << 16;

  /// It is for about `rows` rows.
  group_table(std::size_t words, const monoid_loops& loops, monoid_context& context, std::uint64_t rows)
      : words_(words),
        loops_(loops),
        context_(context),
        most_slots_(std::min<std::uint64_t>(most_groups, 2 * rows)),
        none_(loops.words) {
    loops.start(context, none_.data());
    if (words > 1) hashed_.emplace(words);
  }

  /// Gives false if the groups have become too many.
  bool add(const stream::reader& batch, std::size_t count) {
    const input_columns inputs = batch.columns + words_;
    const bits* keys[ir::most_outputs];
    for (std::size_t k = 0; k < words_; ++k) keys[k] = batch.words(k);
    std::size_t done = 0;
    while (!hashed_) {
      done = loops_.add(context_, states_.data(), keys[0], base_, slots(), inputs, done, count);
      if (done == count) return true;
      widen(keys[0] + done, keys[0] + count);
    }
    bits numbers[stream::batch_rows];
    if (hints_) hints_->insert(*hashed_, keys[0], done, count, numbers);
    else hashed_->insert(keys, done, count, numbers);
    extend(states_, hashed_->size());
    loops_.add(context_, states_.data(), numbers, 0, slots(), inputs, done, count);
    return hashed_->size() <= most_groups;
  }

  /// Each group's key and then its state, one group after another.
  [[nodiscard]] std::vector<bits> groups() {
    loops_.settle(context_, states_.data(), slots());
    std::vector<bits> all;
    for (std::size_t slot = 0; slot < slots(); ++slot) {
      if (*state(slot) == 0) continue;
      for (std::size_t k = 0; k < words_; ++k) all.push_back(hashed_ ? hashed_->key(slot)[k] : base_ + slot);
      for (std::size_t k = 0; k < loops_.words; ++k) all.push_back(state(slot)[k]);
    }
    return all;
  }

 private:
  [[nodiscard]] std::size_t slots() const { return states_.size() / loops_.words; }
  [[nodiscard]] const bits* state(std::size_t slot) const { return states_.data() + slot * loops_.words; }

  void extend(std::vector<bits>& states, std::size_t slots) const {
    std::size_t filled = states.size();
    states.resize(slots * loops_.words);
    while (filled < states.size())
      for (const bits word : none_) states[filled++] = word;
  }

  /// Makes room for more keys, and as much again, so that keys which rise or fall steadily seldom need more.
  void widen(const bits* first, const bits* last) {
    word_range range = slots() == 0 ? word_range{} : word_range{base_, base_ + slots() - 1};
    range.include(first, last);
    if (range.greatest - range.least >= most_slots_) return start_hashing();
    const std::size_t size = std::clamp<std::size_t>(2 * slots(), range.greatest - range.least + 1, most_slots_);
    const bits base = range.least < base_ ? range.greatest - std::min<bits>(range.greatest, size - 1)
                                          : std::min<bits>(range.least, 0 - size);
    std::vector<bits> wider;
    extend(wider, size);
    if (slots() != 0) std::copy(states_.begin(), states_.end(), wider.data() + (base_ - base) * loops_.words);
    states_ = std::move(wider);
    base_ = base;
  }

  void start_hashing() {
    const std::vector<bits> known = groups();
    hashed_.emplace(1);
    hints_.emplace(most_slots_);
    states_.clear();
    for (const bits* key = known.data(); key != known.data() + known.size(); key += 1 + loops_.words) {
      bits number = 0;
      hashed_->insert(&key, 0, 1, &number);
      states_.insert(states_.end(), key + 1, key + 1 + loops_.words);
    }
  }

  std::size_t words_;
  const monoid_loops& loops_;
  monoid_context& context_;
  std::size_t most_slots_;
  std::vector<bits> none_, states_;
  bits base_ = 0;  ///< the key of the first state
  std::optional<key_table> hashed_;
  std::optional<key_hints> hints_;
};
}  // namespace weft::detail::host::inline WEFT_BUILD
