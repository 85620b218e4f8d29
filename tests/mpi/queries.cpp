#include "queries.hpp"

#include <weft/mpi.hpp>

#include <array>

namespace tests {
namespace {
constexpr auto key = [](auto k, auto, auto) { return k; };
constexpr auto divisor = [](auto, auto d, auto) { return d; };
constexpr auto quotient = [](auto, auto d, auto) { return 100 / d; };
constexpr auto value = [](auto, auto, auto v) { return v; };

auto all_of(const sample& rows, weft::device device = weft::default_device()) {
  return weft::mpi::across(weft::from(rows.keys, rows.divisors, rows.values).on(device), rows.ranks)
      .where([](auto k, auto, auto) { return k >= 0; });
}

constexpr std::array<int, 16> numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/// It reads the table at the sum of its operands, so that two ranks' results can fault where no rank's rows do.
auto greatest(int identity, int bound) {
  const std::span table(numbers.data(), static_cast<std::size_t>(bound));
  const auto greater = [table](auto a, auto b) { return weft::view(table)[a + b] - weft::min(a, b); };
  return weft::reduce(identity, greater, divisor);
}

totals totals_of(const sample& rows, weft::device device) {
  return all_of(rows, device)
      .aggregate(weft::count(), weft::sum(quotient), weft::sum(value), weft::min(value), weft::average(value),
                 weft::any([](auto, auto, auto v) { return v > 90; }));
}
}  // namespace

totals totals_of(const sample& rows) { return totals_of(rows, weft::default_device()); }

totals totals_on(const sample& rows, const char* device) {
  return weft::mpi::together([&] { return totals_of(rows, weft::device(device)); });
}

int greatest_divisor(const sample& rows, int identity, int bound) {
  const auto [kind, selector] = greatest(identity, bound);
  return all_of(rows).reduce(identity, kind.operation, selector);
}

picks picks_of(const sample& rows) {
  return all_of(rows).aggregate(weft::max_by(value, [](auto k, auto, auto v) { return std::tuple(k, v); }),
                                weft::variance(weft::sample, value));
}

terminals terminals_of(const std::vector<int>& keys) {
  const auto all = weft::mpi::across(weft::from(keys));
  return {all.count(),
          all.min(),
          all.max(),
          all.average(),
          all.all([](auto k) { return k % 2 == 0; }),
          all.min_by([](auto k) { return k % 10; })};
}

bool has_quotient(const sample& rows, int sought) { return all_of(rows).select(quotient).contains(sought); }
std::optional<int> first_quotient(const sample& rows) { return all_of(rows).first(quotient); }
std::optional<int> last_quotient(const sample& rows) { return all_of(rows).last(quotient); }

double exact_sum_of(const sample& rows) { return all_of(rows).sum(weft::exact, value); }

std::vector<group> groups_of(const sample& rows) {
  const auto groups =
      all_of(rows)
          .group_by([](auto k, auto, auto) { return std::tuple(weft::cast<std::int64_t>(k / 2), k % 2 == 1); })
          .aggregate(weft::count(), weft::sum(value), weft::first(value), weft::last(value),
                     weft::min_by(quotient, value));
  return weft::mpi::together([&] { return groups.to_vector(); }, rows.ranks);
}

std::vector<numbered_group> numbered_groups_of(const sample& rows, int groups, int bound) {
  return all_of(rows).group_by(key, groups).aggregate(greatest(0, bound), weft::last(value)).to_vector();
}
}  // namespace tests
