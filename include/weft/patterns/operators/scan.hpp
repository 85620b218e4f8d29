// A scan in three launches: each group's total, the totals before each group, and then the rows again. No group waits
// for another, and the order of the merges depends only on the number of rows and on the device.
#pragma once

#include <weft/patterns/operators/accumulation.hpp>

#include <bit>

namespace weft::detail::patterns {
/// The neighbouring rows that a thread takes of each tile, where a group has several threads.
inline constexpr std::uint32_t scan_run = 8;

/// Scans one state from each thread of a group, in shared memory.
class group_scan {
 public:
  group_scan(sketch& k, const accumulation& what)
      : k_(k), what_(what), room_(k.shared(scalar::u64, static_cast<std::uint32_t>(what.words) * k.group_size())) {}

  /// A barrier must come between the last `through` and the next call.
  void run(const state& own) const {
    const state_variable sum(own);
    share(own);
    ir::loop(k_.into.constant(0U), k_.into.constant(static_cast<std::uint32_t>(std::countr_zero(k_.group_size()))), 1,
             [&](value round) {
               const value distance = 1 << round;
               ir::when(k_.thread >= distance, [&] {
                 const state earlier = through(k_.thread - distance);
                 sum.set(what_.merge(k_, earlier, sum.get()));
               });
               k_.barrier();
               share(sum.get());
             });
  }

  /// The states of the threads up to one, merged.
  [[nodiscard]] state through(value thread) const {
    state words;
    while (words.size() < what_.words) words.push_back(ir::load(room_, thread + words.size() * k_.group_size()));
    return words;
  }

  [[nodiscard]] state before_this_thread() const {
    const state earlier = through((k_.thread - 1) & (k_.group_size() - 1)), none = what_.start(k_);
    return select_state(k_.thread == 0, none, earlier);
  }

  [[nodiscard]] state total() const { return through(k_.into.constant(k_.group_size() - 1)); }

 private:
  void share(const state& words) const {
    for (std::size_t i = 0; i < words.size(); ++i) ir::write(room_, k_.thread + i * k_.group_size(), words[i]);
    k_.barrier();
  }

  sketch& k_;
  const accumulation& what_;
  value room_;
};

class device_scan {
 public:
  using visitor = callback<void(sketch&, value row, const state& before, const state& after)>;

  /// Makes the first two launches.
  device_scan(workshop& shop, std::string name, std::uint64_t rows, accumulation what)
      : shop_(shop),
        name_(std::move(name)),
        what_(std::move(what)),
        split_(shop, rows, threads(), scan_run),
        totals_(shop.allocate(split_.groups * what_.words, sizeof(bits))),
        carries_(shop.allocate((split_.groups + 1) * what_.words, sizeof(bits))) {
    sketch adding(shop, split_);
    const state total = walk(adding, what_, what_.start(adding), nullptr);
    ir::when(adding.thread == 0, [&] { put_row(adding, totals_, adding.group, total); });
    adding.launch(name_ + "_totals");

    accumulation merging = what_;
    merging.is_short = false;
    merging.step = [&](sketch& k, const state& before, value row) {
      return what_.merge(k, before, row_of(k, totals_, row));
    };
    sketch carrying(shop, {shop, split_.groups, threads(), split_.groups});
    const state all =
        walk(carrying, merging, what_.start(carrying),
             [&](sketch& k, value row, const state& before, const state&) { put_row(k, carries_, row, before); });
    ir::when(carrying.thread == 0, [&] { put_row(carrying, carries_, carrying.number(split_.groups), all); });
    carrying.launch(name_ + "_carries");
  }

  /// One word of the state after the last row.
  [[nodiscard]] bits total(std::size_t word, bits assumed) const {
    return shop_.read(carries_, split_.groups * what_.words + word, assumed);
  }

  void each(const visitor& visit) const {
    sketch k(shop_, split_);
    walk(k, what_, row_of(k, carries_, k.group), visit);
    k.launch(name_);
  }

 private:
  /// As many as keep a `group_scan` within the 32 KiB of shared memory that OpenCL guarantees.
  [[nodiscard]] std::uint32_t threads() const {
    return std::min(shop_.target.group_size, std::bit_floor(4000 / static_cast<std::uint32_t>(what_.words)));
  }

  state row_of(sketch& k, const array_ref& array, value row) const {
    state words;
    while (words.size() < what_.words) words.push_back(k.get(array, row * what_.words + words.size()));
    return words;
  }

  static void put_row(sketch& k, const array_ref& array, value row, const state& words) {
    for (std::size_t i = 0; i < words.size(); ++i) k.put(array, row * words.size() + i, words[i]);
  }

  static state steps(sketch& k, const accumulation& what, const state& initial, value first, value last,
                     const visitor& visit) {
    const state_variable carry(initial);
    ir::loop(first, last, 1, [&](value row) {
      const state before = carry.get(), after = what.step(k, before, row);
      if (visit) visit(k, row, before, after);
      carry.set(after);
    });
    return carry.get();
  }

  /// As `steps`, but each run of rows starts afresh, so that a processor can work on several at once.
  static state runs(sketch& k, const accumulation& what, const state& initial, value first, value last,
                    const visitor& visit) {
    const state_variable carry(initial);
    const value end = last - ((last - first) & (scan_run - 1));
    ir::loop(first, end, scan_run, [&](value start) {
      const value wide = ir::convert(scalar::u64, start);
      std::vector<state> sums{carry.get()};
      for (state own = what.start(k); sums.size() <= scan_run;) {
        own = what.step(k, own, wide + (sums.size() - 1));
        sums.push_back(what.merge(k, sums[0], own));
      }
      for (std::size_t i = 0; visit && i < scan_run; ++i) visit(k, wide + i, sums[i], sums[i + 1]);
      carry.set(sums.back());
    });
    return steps(k, what, carry.get(), end, last, visit);
  }

  /// Takes a group through its rows, and gives the state after them.
  static state walk(sketch& k, const accumulation& what, const state& initial, const visitor& visit) {
    const value first = k.first(), last = k.last();
    if (k.group_size() == 1 && what.is_short) return runs(k, what, initial, first, last, visit);
    if (k.group_size() == 1) return steps(k, what, initial, first, last, visit);
    const group_scan threads(k, what);
    const state_variable carry(initial);
    ir::loop(first, last, k.group_size() * scan_run, [&](value tile) {
      const value from = tile + k.thread * scan_run, to = ir::lesser(from + scan_run, last);
      threads.run(steps(k, what, what.start(k), from, to, nullptr));
      const state earlier = carry.get();
      if (visit) steps(k, what, what.merge(k, earlier, threads.before_this_thread()), from, to, visit);
      carry.set(what.merge(k, earlier, threads.total()));
      k.barrier();
    });
    return carry.get();
  }

  workshop& shop_;
  std::string name_;
  accumulation what_;
  division split_;
  array_ref totals_, carries_;
};

/// The rows for which `predicate` holds, as one column of u32.
inline relation rows_where(workshop& shop, std::uint64_t rows, const row_function& predicate) {
  const device_scan counts(shop, "select", rows, summing(predicate));
  const std::uint64_t kept = counts.total(0, rows);
  const array_ref chosen = shop.allocate(kept, sizeof(std::uint32_t));
  counts.each([&](sketch& k, value row, const state& before, const state& after) {
    ir::when(before[0] != after[0], [&] { k.put(chosen, before[0], row); });
  });
  return {kept, {chosen}};
}

/// The `rows` rows of `columns` that `position` names.
inline relation taken(workshop& shop, std::span<const array_ref> columns, std::uint64_t rows,
                      const row_function& position) {
  relation made = new_relation(shop, rows, columns.size());
  for_each(shop, "gather", rows,
           [&](sketch& k, value row) { put_state(k, made.columns, row, state_at(k, columns, position(k, row))); });
  return made;
}

/// Reads an array of unsigned integers.
inline row_function reading(const array_ref& array) {
  return [=](sketch& k, value row) { return k.get(array, row); };
}
}  // namespace weft::detail::patterns
