// Products of matrices, against a plain chain of fused multiply-adds.
#include <weft/weft.hpp>

#include "../support/matrices.hpp"

using namespace tests;

namespace {
struct product_size {
  std::size_t rows, columns, depth;
};

/// They end tiles, panels, slices and blocks in every way.
std::vector<product_size> product_sizes() {
  std::vector<product_size> all{{7, 17, 9}, {0, 3, 2}, {3, 0, 2}};
  if (!is_oclgrind()) all.insert(all.end(), {{1, 1, 1}, {2, 3, 0}, {66, 5, 17}});
  if (!is_simulated())
    all.insert(all.end(), {{6, 64, 256}, {13, 265, 257}, {1160, 9, 300}, {131, 129, 3}, {1, 40, 700}});
  return all;
}

template <class T, bool LeftTurned, bool RightTurned>
void check_product(product_size size) {
  const auto [rows, columns, depth] = size;
  INFO(rows, " x ", depth, " by ", depth, " x ", columns);
  const gapped_matrix<T> a(LeftTurned ? depth : rows, LeftTurned ? rows : depth, 1, 1);
  const gapped_matrix<T> b(RightTurned ? columns : depth, RightTurned ? depth : columns, 3, 2), c(rows, columns, 2, 3);
  const std::vector<T> wanted = c.with([&](std::size_t i, std::size_t j) {
    T sum = 0;
    for (std::size_t k = 0; k < size.depth; ++k)
      sum = std::fma(LeftTurned ? a(k, i) : a(i, k), RightTurned ? b(j, k) : b(k, j), sum);
    return sum;
  });
  on_each_schedule([&] {
    c.restore();
    if constexpr (LeftTurned) weft::matmul(weft::transposed(a.view()), b.view(), c.view());
    else if constexpr (RightTurned) weft::matmul(a.view(), weft::transposed(b.view()), c.view());
    else weft::matmul(a.view(), b.view(), c.view());
    CHECK(same_rows(c.all(), wanted));
  });
}
}  // namespace

TEST_CASE("a product of any shape has the bits of a chain of fused multiply-adds, and leaves the gaps alone") {
  for (const product_size size : product_sizes()) {
    check_product<float, false, false>(size);
    check_product<double, true, false>(size);
    check_product<float, false, true>(size);
  }
}

TEST_CASE("a product with enough large squares for every compute unit" * large() * drivers_only()) {
  const std::size_t units = weft::detail::device_access::accelerator_of(weft::default_device())->facts().compute_units;
  check_product<float, false, false>({128 * units + 3, 131, 11});

  const std::size_t rows = 128 * units, depth = 5'000;
  if (weft::default_device().capabilities().longest_loop == SIZE_MAX) return;
  const std::vector<float> zeros(rows * depth);
  std::vector<float> c(rows * 128);
  const auto deep =
      weft::matmul.plan(weft::matrix(zeros, rows, depth), weft::matrix(zeros, depth, 128), weft::matrix(c, rows, 128));
  CHECK(says(deep.explain(), "matmul over 32 x "));  // small squares, whose loops are shorter
}

TEST_CASE("the transpose of a transpose is the matrix") {
  const std::vector<float> a{1, 2, 3, 4}, b{1, 10};
  std::vector<float> c(2);
  const weft::transposed once(weft::matrix(a, 2, 2));
  const weft::transposed copy = once;  // NOLINT(performance-unnecessary-copy-initialization): its type is the test
  static_assert(std::same_as<decltype(copy), decltype(once)>);
  static_assert(std::same_as<const decltype(weft::transposed(weft::transposed(once))), decltype(once)>);
  weft::matmul(weft::transposed(once), weft::matrix(b, 2, 1), weft::matrix(c, 2, 1));
  CHECK(c == std::vector<float>{21, 43});
  const auto column = weft::transposed(weft::transposed(weft::matrix(b, 2, 1)));
  CHECK((column.rows() == 2 && column.columns() == 1));
}

TEST_CASE("a product that underflows keeps its sign") {
  const std::vector<float> a{-1e-30F}, b{1e-30F};
  std::vector<float> c{1};
  weft::matmul(weft::matrix(a, 1, 1), weft::matrix(b, 1, 1), weft::matrix(c, 1, 1));
  CHECK(same(c[0], -0.0F));
}

TEST_CASE("an epilogue takes numbers, a range for the columns, repeated matrices and the result's old elements" *
          large()) {
  const auto mix = [](auto sum, auto scale, auto bias, auto other, auto divisor) {
    return weft::max(scale * sum + bias + other, 0.0F) + weft::cast<float>(6 / divisor);
  };
  for (const product_size size :
       {product_size{7, 19, 5}, is_simulated() ? product_size{1, 1, 0} : product_size{50, 300, 270}}) {
    const gapped_matrix<float> a(size.rows, size.depth, 0, 1), b(size.depth, size.columns, 0, 2),
        c(size.rows, size.columns, 1, 3);
    const gapped_matrix<float> column(size.rows, 1, 2, 4), row(1, size.columns, 0, 5);
    const std::vector<float> bias = random_values<float>(size.columns, 6);
    const auto run = [&](const weft::matrix<float>& other, int divisor) {
      weft::matmul(a.view(), b.view(), c.view(), mix, 2.0F, bias, other, divisor);
    };
    for (const gapped_matrix<float>* const other : {&c, &column, &row}) {
      c.restore();
      const std::vector<float> wanted = c.with([&](std::size_t i, std::size_t j) {
        float sum = 0;
        for (std::size_t k = 0; k < size.depth; ++k) sum = std::fma(a(i, k), b(k, j), sum);
        return std::max(2 * sum + bias[j] + (*other)(other == &row ? 0 : i, other == &column ? 0 : j), 0.0F) + 3;
      });
      on_each_schedule([&] {
        c.restore();
        run(other->view(), 2);
        CHECK(same_rows(c.all(), wanted));
      });
    }
    CHECK_REFUSED(run(row.view(), 0), "integer division by zero", "matmul");
    const std::vector<float> small(6);
    CHECK_REFUSED(weft::matmul(a.view(), b.view(), c.view(), mix, 2.0F, bias, weft::matrix(small, 2, 3), 1), "epilogue",
                  "2 x 3");
    CHECK_REFUSED(weft::matmul(a.view(), b.view(), c.view(), mix, 2.0F, small, row.view(), 1), "epilogue",
                  "an array of 6");
    if (size.rows > 1)
      CHECK_REFUSED(weft::matmul(a.view(), b.view(), c.view(), mix, 2.0F, c.all().first(size.columns), row.view(), 1),
                    "overlaps");
  }

  // The row of a result that has only one is all of its old elements, whatever the stride.
  std::vector<float> left{2}, right{3, 4}, zeros(2), only{10, 20};
  weft::matmul(weft::matrix(left, 1, 1), weft::matrix(right, 1, 2), weft::matrix(only, 1, 2, 5), mix, 2.0F, only,
               weft::matrix(zeros, 1, 2), 2);
  CHECK(only == std::vector<float>{25, 39});
}

TEST_CASE("an epilogue's bad index is reported") {
  std::vector<float> a{1, 2}, c(4);
  const auto run = [&](const std::vector<int>& choices) {
    weft::matmul(
        weft::matrix(a, 2, 1), weft::matrix(a, 1, 2), weft::matrix(c, 2, 2),
        [](auto x, auto k) { return weft::make<weft::float2>(x, -x)[k]; }, choices);
  };
  run({0, 1});
  CHECK(c == std::vector<float>{1, -2, 2, -4});
  CHECK_REFUSED(run({0, 7}), "index 7 is out of bounds", "of size 2", is_run_on("cpu") ? "element (0, 1)" : "matmul");
}

TEST_CASE("a product's errors give the shapes, and change nothing") {
  std::vector<float> a(6, 1), c(9, 5);
  const weft::matrix wide(a, 2, 3), tall(a, 3, 2);
  CHECK_REFUSED(weft::matmul(wide, wide, weft::matrix(c, 2, 2)),
                "a matrix of 2 x 3 cannot be multiplied by one of 2 x 3");
  CHECK_REFUSED(weft::matmul(wide, weft::transposed(tall), weft::matrix(c, 2, 2)), "2 x 3", "by one of 2 x 3");
  CHECK_REFUSED(weft::matmul(wide, tall, weft::matrix(c, 3, 3)), "2 x 3 and 3 x 2", "one of 3 x 3");
  CHECK_REFUSED(weft::matmul(weft::matrix(c, 3, 3), weft::matrix(c, 3, 3), weft::matrix(c, 3, 3)), "overlaps", "3 x 3");
  CHECK_REFUSED(weft::matmul(wide, tall, weft::matrix(std::span(a).subspan(2), 2, 2)), "overlaps", "2 x 2", "2 x 3");
  CHECK(a == std::vector<float>(6, 1));
  CHECK(c == std::vector<float>(9, 5));
}
