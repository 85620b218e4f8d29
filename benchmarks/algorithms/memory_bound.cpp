// The algorithms that read each element of a matrix once.
#include <algorithm>
#include <cstring>

#include "algorithms/peers.hpp"
#include "algorithms/suite.hpp"

namespace bench {
namespace {
using peer = peers::linear<float>;

double share_of_copy(algorithm_suite& suite, int usual_side) {
  const int side = suite.length(usual_side);
  const auto from = whole_numbers<float>(side, side, 1009);
  auto to = from;
  const auto took = suite.times(
      {[&] { std::memcpy(to.write().data(), from.read().data(), from.read().size_bytes()); },
       [&] { weft::transpose.on(weft::device("cpu"))(weft::matrix(from, side, side), weft::matrix(to, side, side)); }});
  const auto n = static_cast<std::size_t>(side);
  const std::span<const float> got = to.read(), given = from.read();
  for (std::size_t i = 0; i < n * n; ++i)
    if (got[i] != given[i % n * n + i / n]) require(false, "transpose");
  suite.note("`transpose` " + std::to_string(usual_side) + "²", took[1], "`memcpy`", took[0]);
  return took[0] / took[1];
}

void time_lines(algorithm_suite& suite, int usual_rows, int usual_columns) {
  const int rows = suite.length(usual_rows), columns = suite.length(usual_columns);
  const auto items = whole_numbers<float>(rows, columns, 7);
  const weft::matrix a(items, rows, columns);
  const weft::device cpu("cpu");
  const std::string shape = " " + std::to_string(usual_rows) + " × " + std::to_string(usual_columns);
  for (const bool down : {false, true}) {
    const auto x = whole_numbers<float>(1, down ? rows : columns, 7);
    auto own = whole_numbers<float>(1, down ? columns : rows, 1), other = own;
    const auto compare = [&](const std::string& what, const std::function<void()>& ours, const std::string& name,
                             const std::function<void()>& theirs) {
      const auto took = suite.times({ours, theirs});
      require(std::ranges::equal(own.read(), other.read()), what);
      suite.note(what + shape, took[0], name, took[1]);
    };
    compare(
        down ? "`matvec`, transposed," : "`matvec`",
        [&] { down ? weft::matvec.on(cpu)(weft::transposed(a), x, own) : weft::matvec.on(cpu)(a, x, own); }, "OpenBLAS",
        [&] {
          peer::openblas_matvec(rows, columns, down, items.read().data(), x.read().data(), other.write().data());
        });
    compare(
        down ? "`reduce_columns`" : "`reduce_rows`",
        [&] { down ? weft::reduce_columns.on(cpu)(a, own) : weft::reduce_rows.on(cpu)(a, own); }, "Eigen",
        [&] { peer::eigen_sums(rows, columns, down, items.read().data(), other.write().data()); });
  }
}
}  // namespace

void time_memory_bound(algorithm_suite& suite) {
  suite.targets.at_least("`transpose` 1024², share of a copy", share_of_copy(suite, 1024), 0.7, percent);
  suite.targets.at_least("`transpose` 4096², share of a copy", share_of_copy(suite, 4096), 0.7, percent);
  share_of_copy(suite, 3001);
  time_lines(suite, 1024, 1024);
  time_lines(suite, 4096, 4096);
  time_lines(suite, 500'000, 8);
}
}  // namespace bench
