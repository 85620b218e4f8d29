#include <weft/weft.hpp>

#include <cstdint>
#include <limits>
#include <vector>

#include "../support/harness.hpp"
#include "../support/values.hpp"

using namespace tests;

namespace {
template <class T, class Index, class Offset>
struct sparse {
  std::size_t rows, columns;
  std::vector<Offset> offsets{0};
  std::vector<Index> indices;
  std::vector<T> values;

  /// Rows have up to `longest` values, in any order and with repeats.
  sparse(std::size_t height, std::size_t width, std::size_t longest) : rows(height), columns(width) {
    for (const std::size_t each : random_values<std::size_t>(rows, longest))
      offsets.push_back(offsets.back() + Offset(each % 5 == 0 ? 0 : each % (longest + 1)));
    values = random_values<T>(std::size_t(offsets.back()), 1);
    for (const std::size_t each : random_values<std::size_t>(values.size(), 2))
      indices.push_back(Index(each % columns));
  }

  [[nodiscard]] std::vector<T> times(const std::vector<T>& x) const {
    std::vector<T> y(rows, 99);
    weft::matvec(weft::csr_matrix(values, indices, offsets, rows, columns), x, y);
    return y;
  }

  /// In the documented order, so that the bits agree.
  [[nodiscard]] std::vector<T> plainly(const std::vector<T>& x) const {
    const std::size_t strands = values.size() >= 32 * rows ? 16 : 1;
    std::vector<T> y;
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<T> sums(strands);
      for (std::size_t first = std::size_t(offsets[row]), k = first; k < std::size_t(offsets[row + 1]); ++k) {
        const volatile T product = values[k] * x[std::size_t(indices[k])];
        sums[(k - first) % strands] += product;
      }
      for (std::size_t half = strands / 2; half > 0; half /= 2)
        for (std::size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
      y.push_back(sums[0]);
    }
    return y;
  }
};
using usual = sparse<float, int, int>;
using mixed = sparse<double, std::uint16_t, std::uint64_t>;
}  // namespace

TEST_CASE("a CSR matrix of buffers multiplies a vector") {
  const weft::buffer<float> values{1, 2, 3}, x{1, 10, 100, 1000};
  const weft::buffer<int> indices{3, 0, 1}, offsets{0, 2, 2, 3};
  weft::buffer<float> y{9, 9, 9};
  const weft::csr_matrix a(values, indices, offsets, 3, 4);
  CHECK((a.rows() == 3 && a.columns() == 4 && a.size() == 3));
  CHECK(weft::validate(weft::matvec.plan(a, x, y)).ok());
  weft::matvec.plan(a, x, y).run();
  CHECK(same_rows(y.read(), std::vector<float>{1002, 0, 30}));
}

TEST_CASE_TEMPLATE("a sparse product has the plain loop's bits, for short rows and long ones", Matrix, usual, mixed) {
  using T = typename decltype(Matrix::values)::value_type;
  on_each_thread_count([] {
    for (const std::size_t rows : {0U, 1U, 13U, is_simulated() ? 65U : 2001U})
      for (const std::size_t longest : {0U, 6U, 150U}) {
        const Matrix a(rows, longest == 0 ? 0 : 777, longest);
        const auto x = random_values<T>(a.columns, 3);
        CHECK(same_rows(a.times(x), a.plainly(x)));
      }
  });
}

TEST_CASE("the kernel for long rows passes validate") {
  const usual a(5, 50, 400);
  REQUIRE(a.values.size() >= 32 * a.rows);
  const auto x = random_values<float>(a.columns, 3);
  std::vector<float> y(a.rows);
  CHECK(weft::validate(weft::matvec.plan(weft::csr_matrix(a.values, a.indices, a.offsets, 5, 50), x, y)).ok());
}

TEST_CASE("a malformed CSR matrix is an error that says what is wrong") {
  const std::vector<float> x(50);
  for (const std::size_t longest : {6U, 150U}) {
    const usual sound(40, 50, longest);
    const std::string size = std::to_string(sound.values.size());
    const auto spoilt = [&](std::vector<int> usual::* part, std::size_t place, int value) {
      usual a = sound;
      (a.*part)[place] = value;
      return a.times(x);
    };
    CHECK_REFUSED(spoilt(&usual::indices, 17, 50), "index 50, at position 17", "50 columns");
    CHECK_REFUSED(spoilt(&usual::indices, 0, -1), "index -1, at position 0");
    CHECK_REFUSED(spoilt(&usual::offsets, 0, -1), "from 0 to " + size, "not from -1");
    CHECK_REFUSED(spoilt(&usual::offsets, 40, sound.offsets[40] + 1), "from 0 to " + size);
    CHECK_REFUSED(spoilt(&usual::offsets, 20, 0), "row 19 goes from", " to 0");
    CHECK_REFUSED(spoilt(&usual::offsets, 20, std::numeric_limits<int>::min()), "row 19");
    CHECK_REFUSED(spoilt(&usual::offsets, 20, std::numeric_limits<int>::max()), "row 20 goes from 2147483647");
    CHECK(sound.times(x) == std::vector<float>(40));
  }

  // These would read nothing out of bounds.
  const std::vector<float> values{1, 2};
  std::vector<float> y(1);
  for (const std::vector<int>& offsets : {std::vector{1, 2}, std::vector{0, 1}})
    CHECK_REFUSED(weft::matvec(weft::csr_matrix(values, std::vector{0, 1}, offsets, 1, 2), values, y), "from 0 to 2");
  std::vector<float> none;
  CHECK_REFUSED(weft::matvec(weft::csr_matrix(none, std::vector<int>(), std::vector{5}, 0, 2), values, none), "from 5");
}

TEST_CASE("a sparse product refuses other shapes and overlaps") {
  std::vector<float> values{1, 2}, x(3), y(2);
  const std::vector<int> indices{0, 1}, offsets{0, 1, 2};
  CHECK_REFUSED(weft::csr_matrix(values, offsets, offsets, 2, 3), "2 values", "not 3");
  CHECK_REFUSED(weft::csr_matrix(values, indices, offsets, 3, 3), "3 x 3", "4 offsets, not 3");
  CHECK_REFUSED(weft::csr_matrix(values, indices, std::vector{0}, 0, 3), "no rows");
  CHECK_REFUSED(weft::csr_matrix(values, indices, offsets, 2, -1), "-1");
  const weft::csr_matrix a(values, indices, offsets, 2, 3);
  CHECK_REFUSED(weft::matvec(a, values, y), "2 x 3", "vector of 2");
  CHECK_REFUSED(weft::matvec(a, std::vector<float>(3), x), "2 x 3", "vector of 3");
  CHECK_REFUSED(weft::matvec(a, x, std::span(x).first(2)), "overlaps");
  CHECK_REFUSED(weft::matvec(a, x, values), "overlaps");
}
