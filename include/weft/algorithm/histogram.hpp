#pragma once

#include <weft/algorithm/indices.hpp>
#include <weft/expr/cast.hpp>
#include <weft/expr/math.hpp>
#include <weft/host/parallel.hpp>
#include <weft/kernel/atomic.hpp>

#include <climits>
#include <limits>
#include <vector>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class Count>
struct histogram_clear {
  static constexpr name_text name = "histogram_clear";

  constexpr void operator()(thread t, out<Count> counts) const { counts[t.global_id.x] = 0; }
};

template <class Count>
struct histogram_store {
  static constexpr name_text name = "histogram_store";

  constexpr void operator()(thread t, in<Count> tallies, out<Count> counts) const {
    counts[t.global_id.x] = tallies[t.global_id.x];
  }
};

/// A group counts `trips` values for each of its threads: if `Shares`, in shared memory first.
template <class T, class Count, bool Shares>
struct histogram_count {
  static constexpr auto name = name_for<Shares>("histogram_shared", "histogram");

  constexpr void operator()(thread t, in<T> values, inout<Count> counts, arg<T> low, arg<T> high, arg<T> width,
                            arg<int> trips, shared<std::uint32_t> own) const {
    const auto lane = t.local_id.x, size = t.group_size.x, bins = weft::cast<int>(counts.size());
    const auto add = [&](const auto& bin) {
      if constexpr (Shares) weft::atomic_add(own[bin], 1);
      else weft::atomic_add(counts[bin], 1);
    };
    if constexpr (Shares) t.for_(lane, bins, size, [&](auto bin) { own[bin] = 0; }), t.barrier();
    const auto start = weft::cast<std::int64_t>(t.group_id.x) * size * trips + lane;
    t.for_(0, trips, [&](auto trip) {
      const auto i = start + trip * size;
      t.if_(i >= values.size(), [&] { t.break_(); });
      const auto x = values[i];
      if constexpr (std::integral<T>) add(x);
      else t.if_(x >= low && x < high, [&] { add(weft::min(weft::cast<int>((x - low) / width), bins - 1)); });
    });
    if constexpr (Shares) {
      t.barrier();
      t.for_(lane, bins, size,
             [&](auto bin) { t.if_(own[bin] != 0, [&] { weft::atomic_add(counts[bin], own[bin]); }); });
    }
  }
};

/// Integers are their own bins, and have no use for `low` and `high`.
template <class T, class Count, class Options>
struct counting {
  static constexpr name_text name = "histogram";
  using parameters = simt::signature<in<T>, out<Count>, arg<T>, arg<T>>;
  static constexpr const char* places = "bins of a histogram";

  static T width_of_bin(T low, T high, bits bins) {
    if constexpr (std::integral<T>) {
      return 1;
    } else {
      const ieee_mode mode;
      mode.settle(low), mode.settle(high), mode.settle(bins);
      T width = (high - low) / static_cast<T>(bins);
      mode.settle(width);
      return width;
    }
  }

  static void check(const operand& values, const operand& counts, T low, T high) {
    if (counts.size() > INT_MAX) fail("a histogram has at most ", INT_MAX, " bins, not ", counts.shape());
    if (values.size() > highest(scalar_of<Count>))
      fail("a histogram of ", values.shape(), " values needs counts of 64 bits");
    if constexpr (std::floating_point<T>) {
      const bits width =
          to_bits(width_of_bin(low, high, std::max<bits>(counts.size(), 1)));  // -ffast-math knows no NaN
      if (width < to_bits(std::numeric_limits<T>::min()) || width > to_bits(std::numeric_limits<T>::max()))
        fail("the range of a histogram must rise, and give each of its ", counts.shape(),
             " bins a width that is finite and not subnormal");
    }
  }

  static void steps(const stepper& next, const operand& values, const operand& counts, T low, T high) {
    const bits bins = counts.size();
    if (bins == 0 && std::floating_point<T>) return;
    // The counts must stay as they are if the device has no room for the values, or lacks a feature that they need.
    const operand tallies = next.scratch<Count>(bins);
    next.run<histogram_clear<Count>, options<false, true>, reach::drivers>(grid(bins), tallies);
    // A group takes 16 values or more for each bin, so that to clear and add up its own counts costs little.
    constexpr bits most_shared = 4032;  // with a checked kernel's own, within the 16 KiB that Vulkan guarantees
    const bits group = next.is_on_opencl_processor() ? 1 : std::min(next.limits().largest_group, 256U);
    const bool shares = bins != 0 && bins <= most_shared;
    const bits trips = std::max<bits>(shares ? 16 * bins : 0, 16'384) / group;
    const grid threads = grid(pieces(values.size(), group * trips) * group).group(group);
    using rules = options<false, Options::unchecked || std::floating_point<T>>;
    const auto count = [&]<bool Shares>(std::bool_constant<Shares>) {
      next.run<histogram_count<T, Count, Shares>, rules, reach::drivers>(
          threads, values, tallies, low, high, width_of_bin(low, high, bins), trips, Shares ? bins : 1);
    };
    with_explanation(
        next, [&] { shares ? count(std::true_type{}) : count(std::false_type{}); },
        [&] {
          if constexpr (std::integral<T>) check_indices(on_host<T>(values), bins, places);
        });
    next.run<histogram_store<Count>, options<false, true>, reach::drivers>(grid(bins), tallies, counts);
  }

  /// Each thread has tables of its own. Where they are small it takes four in turn, so that equal values in a row do
  /// not wait for each other. The bin after the last is for what lies outside.
  static ir::thread_fault on_cpu(const ir::launch_frame& frame) {
    const auto values = host_range<const T>(frame, 0);
    const auto counts = host_range<Count>(frame, 1);
    const bits bins = counts.size(), size = rounded_up(bins + 1, cpu::cache_line / sizeof(Count));
    if (bins == 0 && std::floating_point<T>) return {};
    const T low = from_bits<T>(frame.scalars[2]), high = from_bits<T>(frame.scalars[3]);
    const bits cost = values.size() / 2, apart = bins <= 1024 ? size : 0, room = size + 3 * apart;
    const host::pieces shares{values.size(), std::clamp<bits>(values.size() / room, 1, host::threads_for(cost))};
    std::vector<Count> tables(shares.count * room);
    host::in_parallel(shares.count, cost, [&](std::size_t share) {
      const auto own = values.first(shares.start(share + 1)).subspan(shares.start(share));
      tally(own, &tables[share * room], apart, bins, low, high);
    });
    for (bits table = size; table < tables.size(); table += size)
      for (bits bin = 0; bin <= bins; ++bin) tables[bin] += tables[table + bin];
    if constexpr (std::integral<T> && !Options::unchecked)
      if (tables[bins] != 0) check_indices(values, bins, places);
    std::copy_n(tables.begin(), bins, counts.begin());
    return {};
  }

 private:
  static void tally(std::span<const T> values, Count* tables, bits apart, bits bins, T low, T high) {
    const auto bin_of = [=, width = width_of_bin(low, high, bins)](T x) {
      if constexpr (std::integral<T>) return std::min(to_bits(x), bins);
      else
        return x >= low && x < high ? std::min(to_bits(static_cast<std::int64_t>((x - low) / width)), bins - 1) : bins;
    };
    std::size_t i = 0;
    for (; i + 4 <= values.size(); i += 4) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) ++tables[k * apart + bin_of(values[i + k])];
    }
    for (; i < values.size(); ++i) ++tables[bin_of(values[i])];
  }
};

struct histogram_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(never<Arguments...>,
                  "histogram takes integers and then counts, or floats, counts, and the low and high ends of the bins; "
                  "the counts are a buffer or range of 32- or 64-bit integers, and are not const.");
  }
};

template <class Given>
concept count_output = output<Given, 1> && index_type<element_of<Given>> && sizeof(element_of<Given>) >= 4;

template <class Options, index_input Values, count_output Counts, class T = element_of<Values>>
launch launch_for(histogram_tag /*tag*/, Options /*options*/, Values&& values, Counts&& counts) {
  return bound<counting<T, element_of<Counts>, Options>>(std::forward<Values>(values), std::forward<Counts>(counts),
                                                         T{}, T{});
}

template <class Options, input<1> Values, count_output Counts, std::convertible_to<double> Low,
          std::convertible_to<double> High, std::floating_point T = element_of<Values>>
  requires element<Low> && element<High>
launch launch_for(histogram_tag /*tag*/, Options /*options*/, Values&& values, Counts&& counts, Low low, High high) {
  return bound<counting<T, element_of<Counts>, Options>>(std::forward<Values>(values), std::forward<Counts>(counts),
                                                         low, high);
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `histogram(integers, counts)` stores in `counts[k]` how many of the integers are `k`, and throws if one has no bin.
/// `histogram(floats, counts, low, high)` cuts the range from `low` to below `high` into equal bins, and leaves out NaN
/// and what lies outside. Each throws if the counts overlap the values, or could overflow.
inline constexpr detail::algorithms::algorithm<detail::algorithms::histogram_tag> histogram;
}  // namespace weft::inline WEFT_BUILD
